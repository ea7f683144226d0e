"""Find the noun phrases of a sentence, and the definition cues around each."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from scigram.pipelines.terminology.curriculum import ParsedSentence
from scigram.pipelines.terminology.options import CandidateOptions
from scigram.protocols.models import Token

_GRAMMAR = """
PHRASE: {<NNP><POS><JJ|NN>*<EPONYM>}
        {<JJ>*<LETTER>?<NN|NNP|EPONYM>*<NN|NNS|NNP|NNPS|EPONYM>}
"""
# Not a number, a variable or a unit's symbol; but "T cell", "pH" and "β-sheet" pass.
_WORD = re.compile(r"(?![a-z]{1,2}$)([A-Za-zÀ-ž][A-Za-zÀ-ž\d]*|[α-ω](?=-))([-–][^\W_]+)*|ox")
_VARIABLE = re.compile(r"[A-Za-z]\d?")  # allowed only as a phrase's first noun
_NAMED_BEFORE = re.compile(
    r"\b(called|known as|termed|named|referred to as|the term|we call \w+( \w+)?|defines?)"
    r"( (an?|the|its|their))? [\"“‘']?$"
)
_EXPLAINED_AFTER = re.compile(r",? (in )?which | \(|, (an?|the|or|where) |—")
_OR_BEFORE = re.compile(r"(, |\()or( (an?|the))? $")
_DEFINED_AFTER = re.compile(
    r"( \([^)]*\)|, or [\w -]+,)? "
    r"(is (an?|the|any|one)|are (the|\w+s) |is defined|are defined|refers? to|means|describes|"
    r"occurs? when|consists? of)\b"
)
_CLAUSE_START = re.compile(r"(^|, |; )((an?|the) )?$", re.I)


class Span(NamedTuple):
    """A half-open range of token indexes in a sentence."""

    start: int
    end: int


class Chunker:
    def __init__(self, options: CandidateOptions, stop_words: set[str]) -> None:
        from nltk import RegexpParser

        self._parser = RegexpParser(_GRAMMAR)
        self._max_words = options.max_words
        self._eponyms = set(options.eponyms)
        self._stop_words = stop_words | set(options.stop_words)

    def find_phrases(self, tokens: list[Token]) -> Iterator[Span]:
        """Yield non-overlapping noun phrases, each truncated to its last `max_words` words."""
        tagged = [(index, self._tag_token(token)) for index, token in enumerate(tokens)]
        for chunk in self._parser.parse(tagged):
            if not isinstance(chunk, tuple):
                positions = [index for index, tag in chunk if tag != "POS"][-self._max_words :]
                yield Span(positions[0], positions[-1] + 1)

    def _tag_token(self, token: Token) -> str:
        word = token.text.lower()
        if token.tag == "POS":
            return "POS"
        if word in self._stop_words or not _WORD.fullmatch(token.text):
            return "STOP"
        if _VARIABLE.fullmatch(token.text):
            return "LETTER"
        is_noun = token.tag.startswith("NN")
        return "EPONYM" if is_noun and word.removesuffix("s") in self._eponyms else token.tag


class Cues(NamedTuple):
    """Lexical patterns that indicate that a sentence introduces a phrase."""

    named: bool  # "... is called X"
    defined: bool  # "X is the ..."
    explained: bool  # "X, which ..." or "X (...)"
    stated: bool  # "X is ..."
    opening: bool  # the sentence starts with it


def detect_cues(sentence: ParsedSentence, span: Span) -> Cues:
    """Return the Cues that `sentence` has around `span`."""
    start, end = sentence.get_character_range(*span)
    before = sentence.text[max(start - 40, 0) : start]
    is_subject = not sentence.is_title and bool(_CLAUSE_START.search(before))
    return Cues(
        named=bool(_NAMED_BEFORE.search(before)),
        defined=is_subject and bool(_DEFINED_AFTER.match(sentence.text, end)),
        explained=bool(_EXPLAINED_AFTER.match(sentence.text, end) or _OR_BEFORE.search(before)),
        stated=is_subject and sentence.text.startswith((" is ", " are "), end),
        opening=is_subject and before.lower() in ("", "a ", "an ", "the "),
    )
