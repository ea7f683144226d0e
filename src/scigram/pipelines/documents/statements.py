"""Extract the self-contained statements of a passage."""

import re
from collections.abc import Iterator

from scigram.pipelines.documents.references import REFERENCE
from scigram.questions.wording import capitalize_first_word

MIN_WORDS, MAX_WORDS = 7, 34
SENTENCE_END = re.compile(
    r"(?<!\bFig\.)(?<!\bFigs\.)(?<!\bal\.)(?<!\bvs\.)(?<!\b[a-z]\.[a-z]\.)(?<!\bEq\.)(?<!\bcf\.)"
    r"(?<!\b[A-Z]\.)(?<!\bTab\.)(?<!\bNo\.)(?<!\bapprox\.)(?<=[.?!])(?:\^\d+)?\s+(?=[A-Z\d“\"])"
)
PARENTHETICAL = re.compile(
    r"\s+\((?:[^()]|\([^()]*\))*\)|\s*\[[\d\s,–-]+\]|(?<=[a-z]{3})\^\d+|(?<=[,.)])\^\d+"
)
VISUAL_CITATION = re.compile(
    rf",? ?\b(?:as (?:can be )?(?:shown|seen|reported|listed) )in (?:{REFERENCE.pattern}),?",
    re.IGNORECASE,
)
DISCOURSE_MARKER = re.compile(
    r"^(?:(?:however|moreover|furthermore|overall|thus|therefore|hence|finally|additionally|indeed"
    r"|interestingly|importantly|notably|similarly|surprisingly|(?:more )?specifically|first|second"
    r"|third|next|briefly|intuitively"
    r"|in (?:addition|particular|contrast|fact|summary|conclusion|total)|as expected"
    r"|in (?:this|the present) (?:work|study|paper)|in (?:table|fig(?:ure|\.)) \w+), "
    r"|(?:we (?:also )?(?:find|found|observe|observed|note|see|show)"
    r"|(?:table|fig(?:ure|\.)) \w+ shows|(?:the|our) results show(?:ed)?) that,? )+",
    re.IGNORECASE,
)
CLAUSE_BOUNDARY = re.compile(r"; |, (?:while|whereas) ")
TRAILING_CLAUSE = re.compile(
    r",? (?:but|although|thus|i\.e\.|e\.g\.)(?!\w)|: |—| – "
    r"|, (?:which|where|so|a clear|with|(?!during|using)\w+ing)\b(?![^,]*, [a-z])"
)
CONTEXT_DEPENDENT = re.compile(
    r"\b(?:this|these|those|such|it|its|they|them|their|also|then|here|too|other|others|another"
    r"|same|former|latter|above|below|following|follows|respectively|instead|again|both|further"
    r"|fig|figures?|tables?|section|appendix|equation|supplementary|may|might|could|would|should"
    r"|will|remaining|second|however|if|you|us|et al|example|see|let|one of|there)\b"
    r"|[?“”\"=§{}\[\]|•∈]|https?:|www\.",
    re.IGNORECASE,
)

# Formulas, footnote marks, and headings or sentences that the PDF parser concatenated.
GARBLED = re.compile(
    r"\S{28}|[a-z][.,][A-Z\d]|\b\d+[A-Z][a-z]|[˚◦^]|;,|^\W|\band$|[a-z]{4}\d{1,2}\b"
    r"|\w (?:We|Our|The) "
)


def find_statements(passage: str) -> Iterator[tuple[str, str]]:
    """Yield each statement with its source sentence."""
    for sentence in SENTENCE_END.split(passage):
        if not sentence.endswith(".") or sentence[0].islower():
            continue  # a fragment
        stripped = VISUAL_CITATION.sub("", PARENTHETICAL.sub("", sentence)).strip(" .")
        for clause in CLAUSE_BOUNDARY.split(stripped):
            statement = _extract_first_clause(DISCOURSE_MARKER.sub("", clause.strip()))
            has_valid_length = MIN_WORDS <= len(statement.split()) <= MAX_WORDS
            if (
                has_valid_length
                and not CONTEXT_DEPENDENT.search(statement)
                and not GARBLED.search(statement)
            ):
                yield capitalize_first_word(_convert_to_third_person(statement)) + ".", sentence


def _extract_first_clause(text: str) -> str:
    text = TRAILING_CLAUSE.split(text, maxsplit=1)[0]
    before, separator, _ = text.partition(", and ")
    is_list = ", " in before
    return (before if separator and not is_list else text).strip(" ,")


def _convert_to_third_person(text: str) -> str:
    text, replacement_count = re.subn(r"\b[Ww]e\b", "the authors", text)
    return re.sub(r"\b[Oo]ur\b", "their" if replacement_count else "the authors’", text)
