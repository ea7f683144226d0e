"""A part-of-speech tagger that needs no download.

Each word starts with its most probable tag in TextBlob's lexicon. That lexicon comes from
newspapers and ignores context, so rules then disambiguate the words that may or may not be nouns:
"the leaves", "the root stores food", "a solid".
"""

from collections.abc import Sequence
from functools import cache

_DETERMINERS = {"DT", "PRP$", "POS"}
_SINGULAR_NOUNS = {"NN", "NNP"}
_NOUNS = {"NN", "NNS", "NNP", "NNPS"}
_FINITE = {"VBZ", "VBP", "VBD", "MD"}
_OBJECT_START_TAGS = {"DT", "PRP", "PRP$", "WP", "WRB"}
_SINGULAR_DETERMINERS = {"a", "an", "each", "every", "this", "another", "one"}
_PRONOUNS = {"this", "that", "these", "those", "each", "all", "both", "some"}
_AUXILIARIES = {"is", "are", "was", "were", "has", "have", "can", "may", "will"}
# A rare word in -ate is a substrate or a filtrate more often than a verb.
_UNKNOWN = {"VBP": "NN", "FW": "NN"}
_SUBJECTS = {"it", "they", "we", "you", "he", "she", "i", "which", "who", "not", "n't"}


@cache
def get_lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """Return the lemmas of a lower-case `word` by part of speech; empty if it is unknown."""
    from lemminflect import getAllLemmas

    return getAllLemmas(word)


def tag_words(words: Sequence[str], is_title: bool = False) -> list[str]:
    """Return the Penn Treebank tag of each word."""
    words = [word.replace("’", "'") for word in words]
    tags = [_get_initial_tag(word, is_title or index == 0) for index, word in enumerate(words)]
    sentence = _Sentence([word.lower() for word in words], tags, is_title)
    for index in range(len(words)):
        sentence.tags[index] = sentence.disambiguate_tag(index)
    return sentence.tags[: len(words)]


@cache
def _get_initial_tag(word: str, is_case_ambiguous: bool) -> str:
    from textblob.en import lexicon, parser

    if not any(map(str.isalnum, word)):
        return "SYM"
    lower = word.lower()
    is_acronym = word.isupper() and not get_lemmas(lower)
    if is_case_ambiguous and not is_acronym and (lower in lexicon or word not in lexicon):
        word = lower
    ((_, initial_tag),) = parser.find_tags([word])
    initial_tag = initial_tag.partition("|")[0]
    is_mixed_case = word[0].islower() and not word.islower()  # pH, mRNA
    if is_mixed_case or (word.istitle() and initial_tag == "NN"):
        return "NNP"
    if word.islower() and (word not in lexicon or initial_tag in ("RB", "FW")):
        return _get_dictionary_tag(word) or _UNKNOWN.get(initial_tag, initial_tag)
    return initial_tag


def _get_dictionary_tag(word: str) -> str | None:
    """Return a tag from the lemma dictionary, which has more scientific words than the lexicon."""
    last = word.rpartition("-")[2]
    lemmas = get_lemmas(last)
    if "ADV" in lemmas or word.endswith(("ed", "ing")):
        return None
    if "ADJ" in lemmas or word.endswith("ous"):
        return "JJ"
    if "NOUN" in lemmas:
        return "NN" if last in lemmas["NOUN"] else "NNS"
    return "VBZ" if "VERB" in lemmas and word.endswith("s") else None


class _Sentence:
    def __init__(self, words: list[str], tags: list[str], is_title: bool) -> None:
        # One padding item serves as both the index before the first word and that after the last.
        self.words, self.tags, self.is_title = [*words, ""], [*tags, "SYM"], is_title

    def disambiguate_tag(self, i: int) -> str:
        word, current_tag = self.words[i], self.tags[i]
        lemmas = get_lemmas(word.rpartition("-")[2])
        if current_tag in ("NN", "NNS") and "VERB" in lemmas and self._is_verb(i):
            return "VBZ" if current_tag == "NNS" else "VBG" if word.endswith("ing") else "VBP"
        if current_tag in ("VB", "VBP", "VBZ") and "NOUN" in lemmas and self._is_noun(i):
            return "NNS" if current_tag == "VBZ" else "NN"
        may_be_noun = current_tag == "VBG" or (
            current_tag == "JJ" and ("NOUN" in lemmas or not lemmas)
        )
        if may_be_noun and self._is_head(i):
            return "NN"
        if current_tag in ("VBG", "VBN", "VBD") and self.tags[i + 1] in {*_NOUNS, "JJ"}:
            return "JJ" if self._is_phrase_start(i) else "VERB"
        return current_tag

    def _is_verb(self, i: int) -> bool:
        """Return True if word `i`, usually a noun, is a verb here."""
        before, after = self.tags[i - 1], self.tags[i + 1]
        if self.is_title or self.words[i + 1] in _AUXILIARIES or self._is_after_modifier(i):
            return False
        if before == "MD" or self.words[i - 1] in _SUBJECTS or after in _OBJECT_START_TAGS:
            return True
        if self.tags[i] == "NN":
            if before == "TO":
                return after in {*_NOUNS, "JJ"}
            is_linked = before == "RB" or self.words[i - 1] == "that"
            return before == "NNS" or (is_linked and self.tags[i - 2] in ("MD", "NNS"))
        if after in {*_NOUNS, "JJ", "CD"} or self.words[i - 1] == "that":
            return before != "IN" or self.words[i - 1] == "that"
        return before in {*_SINGULAR_NOUNS, "RB"} and (
            self._has_singular_determiner(i) or not self._has_verb()
        )

    def _is_noun(self, i: int) -> bool:
        """Return True if word `i`, usually a verb, is a noun here."""
        if self.words[i] in _AUXILIARIES:
            return False
        if self._is_after_modifier(i) or (self.tags[i - 1] == "IN" and self.words[i - 1] != "that"):
            return True
        if self.words[i - 1] in _SUBJECTS or self.tags[i - 1] in ("MD", "TO", "NNS", "RB"):
            return False
        is_singular = self.tags[i - 1] in _SINGULAR_NOUNS and self.tags[i] != "VBZ"
        ends_subject = self.words[i + 1] in {*_AUXILIARIES, "of"} or self.tags[i + 1] in _FINITE
        return self.is_title or ends_subject or (is_singular and self._has_singular_determiner(i))

    def _is_head(self, i: int) -> bool:
        """Return True if adjective or participle `i` is a head: "a solid", "by weathering"."""
        if self.tags[i + 1] in {*_NOUNS, "JJ", "VBG", *_OBJECT_START_TAGS}:
            return False
        if self.tags[i + 1] == "VBN" and self.tags[i + 2] in _NOUNS:
            return False
        if self.tags[i] == "VBG":
            ends_subject = self.words[i + 1] in _AUXILIARIES
            return self._is_phrase_start(i) or ends_subject or self.is_title
        is_listed = self.words[i + 1] in (",", "and", "or") and self.tags[i + 2] in ("JJ", "VBN")
        is_compound = self.tags[i - 1] == "NN" and "NOUN" in get_lemmas(self.words[i])
        is_named = self.words[i - 1] == "called" or is_compound
        return not is_listed and (self._is_after_modifier(i) or is_named)

    def _is_phrase_start(self, i: int) -> bool:
        if self.tags[i - 1] in ("IN", "CD") and self.tags[i] != "VBG":
            return True
        return i == 0 or self._is_after_modifier(i) or self.words[i - 1] in ("called", "of", "as")

    def _is_after_modifier(self, i: int) -> bool:
        return self.tags[i - 1] in {*_DETERMINERS, "JJ"} and self.words[i - 1] not in _PRONOUNS

    def _has_singular_determiner(self, i: int) -> bool:
        """Return True if the phrase before word `i` starts with "a", "each" or similar."""
        i -= 1
        while self.tags[i] in {*_SINGULAR_NOUNS, "JJ"}:
            i -= 1
        return self.words[i] in _SINGULAR_DETERMINERS

    def _has_verb(self) -> bool:
        return any(tag in _FINITE or tag == "VB" for tag in self.tags)
