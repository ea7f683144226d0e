"""Distinguish the licences, READMEs and question sheets in a book's directory from lessons.

A name such as `sources.md` only makes a file a candidate. Its content decides.
"""

import re
from collections.abc import Callable
from pathlib import Path

from scigram.readers.blocks import Lesson, Paragraph

MIN_AUXILIARY_FRACTION = 0.4  # of a file's words
WORDS_PER_MATCH = 40  # the maximum number of words that one pattern match accounts for

_METADATA_NAME = re.compile(
    r"(read-?me|(un)?licen[cs]es?)([-.].*)?|copying|copyright|notice|authors|credits|attributions?"
    r"|sources|contributing|contributors|change-?log|code-of-conduct|citation|requirements|robots"
    r"|404|toc|table-?of-?contents|sitemap|genindex|-sidebar|-navbar|(.*\.)?collection|figures"
)
_METADATA_TEXT = re.compile(
    r"\b(licen[cs](es?|ed|or|ing)|copyright|rights reserved|creative commons|cc[ -]by"
    r"|warrant(y|ies)|liability|permission|sublicense|redistributions?|public domain"
    r"|wikimedia|isbn|doi|et al|retrieved (from|on)|page not found|user-agent"
    r"|repository|github|pull requests?|contributors?|maintainers?|code of conduct|changelog|readme"
    r"|unreleased|(pip|npm|apt|gem) install|git clone|scigram"
    r"|this (folder|directory|repo|project|(text)?book|course))\b"
    r"|©|\((19|20)\d\d\)|^fig(ure|\.) ?\d|\w\.(md|html|png|jpe?g|svg|jsonl?|csv|pdf)\b",
    re.IGNORECASE,
)
_QUESTIONS_NAME = re.compile(r"questions|answers|benchmark")
_QUESTIONS_TEXT = re.compile(r"\?|_{3}|^\(?([a-g]|q?\d+)[.):] |\banswers?:", re.IGNORECASE)
# These names suffice: an answer key's prose is indistinguishable from a lesson's.
_ASSESSMENT_NAME = re.compile(
    r"(my|own|train|val|test|exam)-(questions|answers|answer-key|benchmark)|answer-key"
    r"|(teacher|instructor)'?s?-(notes|guide)"
)
_SENTENCE_END = re.compile(r"\w\w[.?!](?: |$)")


def is_assessment_file(file: Path) -> bool:
    """Return True if the name says that `file` holds a test, its answers or a teacher's notes."""
    return bool(_ASSESSMENT_NAME.fullmatch(_normalize_name(file)))


def find_auxiliary_kind(file: Path, lessons: list[Lesson]) -> str | None:
    """Return what `file` holds if both its name and its `lessons` show that it is no lesson."""
    name = _normalize_name(file)
    paragraphs = [p for lesson in lessons for topic in lesson.topics for p in topic.paragraphs]
    if _QUESTIONS_NAME.fullmatch(name) and _is_auxiliary(paragraphs, _count_question_words):
        return "questions or answers"
    is_candidate = _METADATA_NAME.fullmatch(name) or re.fullmatch(
        r"licen[cs]es", file.parent.name, re.IGNORECASE
    )
    if is_candidate and _is_auxiliary(paragraphs, _count_metadata_words):
        return "licence text, listings or metadata"
    return None


def _is_auxiliary(paragraphs: list[Paragraph], count_words: Callable[[Paragraph], int]) -> bool:
    """Return True if no paragraph has a sentence, or `count_words` counts enough of the text."""
    if not any(_SENTENCE_END.search(paragraph.text) for paragraph in paragraphs):
        return True
    word_count = sum(len(paragraph.text.split()) for paragraph in paragraphs)
    return sum(map(count_words, paragraphs)) >= MIN_AUXILIARY_FRACTION * word_count


def _count_metadata_words(paragraph: Paragraph) -> int:
    return _count_matched_words(paragraph.text, _METADATA_TEXT)


def _count_question_words(paragraph: Paragraph) -> int:
    if paragraph.depth > 0:
        return len(paragraph.text.split())
    return _count_matched_words(paragraph.text, _QUESTIONS_TEXT)


def _count_matched_words(text: str, pattern: re.Pattern[str]) -> int:
    return min(len(text.split()), WORDS_PER_MATCH * len(pattern.findall(text)))


def _normalize_name(file: Path) -> str:
    return re.sub("[_ ]", "-", file.stem.lower())
