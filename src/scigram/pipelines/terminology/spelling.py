"""Lemmatisation and truecasing, based on how the curriculum itself writes each word."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from scigram.pipelines.terminology.curriculum import ParsedSentence
from scigram.protocols.models import Token
from scigram.text.plurals import guess_singular_forms, is_regular_plural

_SENTENCE_BOUNDARIES = {":", ";", '"', "“", "‘", "?", "!", "."}


class Spelling:
    def __init__(self, sentences: Iterable[ParsedSentence]) -> None:
        self._as_nouns: Counter[str] = Counter()
        self._lemmas: dict[str, str] = {}
        self._written: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            for index, token in enumerate(sentence.tokens):
                self._as_nouns[token.text.lower()] += token.tag.startswith("NN")
                if not _is_capitalised_by_position(sentence, index):
                    self._written[token.text.lower()][token.text] += 1

    def lemmatize_token(self, token: Token) -> str:
        """Return the lower-case singular of `token`."""
        word = token.text.lower()
        if word not in self._lemmas:
            self._lemmas[word] = self._select_singular(word, token.singulars)
        return self._lemmas[word]

    def normalize_term(self, sentence: ParsedSentence, start: int, end: int) -> str:
        """Return the phrase `tokens[start:end]`, truecased and with its head in the singular."""
        tokens = sentence.tokens[start:end]
        parts = [self._truecase_token(sentence, index) for index in range(start, end)]
        head = _find_head_index(tokens)
        if not _is_name(parts[head]):
            parts[head] = _copy_case(parts[head], self.lemmatize_token(tokens[head]))
        gaps = ["", *(" " * (a.end < b.start) for a, b in pairwise(tokens))]
        return "".join(gap + part for gap, part in zip(gaps, parts, strict=True)).replace("’", "'")

    def _select_singular(self, word: str, dictionary_forms: Sequence[str]) -> str:
        """Return a singular that the curriculum uses, else an unambiguous one, else `word`."""
        guesses = dictionary_forms or guess_singular_forms(word)
        others = [
            guess for guess in guesses if guess != word and (dictionary_forms or len(guess) > 2)
        ]
        if used := [guess for guess in others if self._as_nouns[guess]]:
            return max(used, key=self._as_nouns.__getitem__)  # "bases": base or basis
        if dictionary_forms:
            return dictionary_forms[0] if len(others) == 1 and word.endswith("s") else word
        return word[:-1] if is_regular_plural(word) else word

    def _truecase_token(self, sentence: ParsedSentence, index: int) -> str:
        token = sentence.tokens[index]
        if not _is_capitalised_by_position(sentence, index):
            return token.text
        for form in (token.text.lower(), self.lemmatize_token(token), f"{token.text.lower()}s"):
            if form in self._written:
                return _copy_case(self._written[form].most_common(1)[0][0], token.text.lower())
        is_word = token.text[1:].islower() or token.text.istitle() or bool(token.singulars)
        return token.text.lower() if is_word and not token.tag.startswith("NNP") else token.text


def _is_capitalised_by_position(sentence: ParsedSentence, index: int) -> bool:
    return (
        sentence.is_title or index == 0 or sentence.tokens[index - 1].text in _SENTENCE_BOUNDARIES
    )


def _find_head_index(tokens: Sequence[Token]) -> int:
    """Return the index of the word before "of" ("states of matter"), or else -1."""
    return next((i - 1 for i, token in enumerate(tokens) if i and token.text == "of"), -1)


def _is_name(word: str) -> bool:
    """Return True for names such as "United States" and "AIDS", but not "X-rays" or "CFCs"."""
    return word.rpartition("-")[2].istitle() or word.isupper()


def _copy_case(template: str, word: str) -> str:
    """Return `word` with the case of `template` wherever their letters match."""
    shared = (a if a.lower() == b else b for a, b in zip(template, word, strict=False))
    return "".join(shared) + word[len(template) :]
