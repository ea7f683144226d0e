"""Read plain text, inferring headings, paragraphs and lists from its layout."""

import re
from collections.abc import Iterator
from pathlib import Path

from scigram.readers.blocks import Block, Heading, Lesson, Paragraph
from scigram.readers.files import read_text
from scigram.readers.hyphens import build_vocabulary, is_compound
from scigram.readers.outline import CHAPTER, build_lessons
from scigram.readers.prose import (
    BULLET,
    MAX_LABEL_WORDS,
    SENTENCE_END,
    normalize_prose,
    strip_bullet,
)
from scigram.readers.roles import Role, classify_heading

_RULE = re.compile(r"([-=*_~])(?: ?\1){2,}")
_HASHES = re.compile(r"(#{1,6}) ")
_MAX_WRAP_WIDTH = 120  # a file with longer lines has one paragraph per line


def read_lessons(path: Path) -> list[Lesson]:
    lines = [line.strip() for line in read_text(path).split("\n")]
    return build_lessons(list(_iter_blocks(_unwrap_paragraphs(lines))), path)


def _unwrap_paragraphs(lines: list[str]) -> list[str]:
    """Return the paragraphs, with hard-wrapped lines joined."""
    width, words = max(map(len, lines)), build_vocabulary(" ".join(lines))
    paragraphs: list[str] = []
    for previous, line in zip(["", *lines], lines, strict=False):
        if line and _is_continuation(previous, line, width):
            paragraphs[-1] = _append_line(paragraphs[-1], line, words)
        elif _RULE.fullmatch(line) and previous and _is_title(previous):
            paragraphs[-1] = f"{'#' if line[0] == '=' else '##'} {paragraphs[-1]}"
        elif line:
            paragraphs.append(line)
    return [paragraph for paragraph in paragraphs if not _RULE.fullmatch(paragraph)]


def _append_line(paragraph: str, line: str, words: set[str]) -> str:
    start, end = re.search(r"(\w+)-$", paragraph[-50:]), re.match(r"\w+", line)
    if not (start and end):
        return f"{paragraph} {line}"
    return (paragraph if is_compound(start[1], end[0], words) else paragraph[:-1]) + line


def _is_continuation(previous: str, line: str, width: int) -> bool:
    if not previous or _RULE.fullmatch(previous) or _RULE.fullmatch(line):
        return False
    if BULLET.match(line) or _HASHES.match(line) or _HASHES.match(previous):
        return False
    is_full = len(previous) > 40 and len(previous) + len(line.split()[0]) >= 0.8 * width
    is_unfinished = not SENTENCE_END.search(previous) and len(previous.split()) > 3
    is_glossary_entry = all(re.match(r"[^:.]{2,40}: ", text) for text in (previous, line))
    return not is_glossary_entry and (
        (is_full and width <= _MAX_WRAP_WIDTH) or (is_unfinished and line[0].islower())
    )


def _iter_blocks(paragraphs: list[str]) -> Iterator[Block]:
    for index, text in enumerate(paragraphs):
        if hashes := _HASHES.match(text):
            yield Heading(normalize_prose(text.strip("# ")), len(hashes[1]))
        elif _is_heading(text, paragraphs[index + 1 : index + 3], is_first=index == 0):
            is_top_level = index == 0 and _is_title("".join(paragraphs[1:2]))
            yield Heading(
                normalize_prose(text).rstrip(":"), 1 if is_top_level or CHAPTER.match(text) else 2
            )
        elif normalized := normalize_prose(strip_bullet(text)):
            yield Paragraph(normalized, depth=int(bool(BULLET.match(text))))


def _is_heading(text: str, following: list[str], is_first: bool) -> bool:
    """Return True if `text` is a title with prose after it. Consecutive short lines are a list."""
    if classify_heading(text) is not Role.PROSE and len(text.split()) <= MAX_LABEL_WORDS:
        return True
    if not following or not _is_title(text):
        return False
    if CHAPTER.match(text):
        return True
    is_numbered = bool(BULLET.match(text))
    if is_numbered and (text.endswith("?") or BULLET.match(following[0])):
        return False
    lookahead = 2 if is_first else 1
    return any(not _is_title(paragraph) for paragraph in following[:lookahead])


def _is_title(text: str) -> bool:
    words = re.sub(r"^\d[\d.]* ", "", text)
    is_short = len(words.split()) <= MAX_LABEL_WORDS and not re.search(r"[.;] |=", words)
    return is_short and words[:1].isupper() and not re.search(r"[.,;:!][\"'”’)]?$", words)
