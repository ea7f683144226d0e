"""Detect a PDF's headings from its bookmarks and font sizes."""

import re

import pypdfium2 as pdfium

from scigram.readers.pdf.layout import FONT_SIZE_TOLERANCE, Passage
from scigram.readers.pdf.lines import Line
from scigram.readers.prose import BULLET, SENTENCE_END
from scigram.readers.roles import Role, classify_heading

HeadingLevels = dict[Line, int]  # by a heading's first line

_MAX_WORDS = 25
_SECTION_NUMBER = re.compile(r"\d+(\.\d+)*")


def compute_heading_levels(
    passages: list[Passage], document: pdfium.PdfDocument, body_size: float
) -> HeadingLevels:
    """Return each heading's level, ranked by font size, then by bookmark or numbering depth."""
    bookmarks = read_bookmarks(document)
    ranks = {}
    for index, passage in enumerate(passages):
        depth = bookmarks.get((passage.page, normalize_title(passage.text)))
        if depth is not None or _is_heading_candidate(
            passage, passages[index + 1 : index + 3], body_size
        ):
            ranks[passage.lines[0]] = (-round(passage.size), _get_heading_depth(passage, depth))
    order = sorted(set(ranks.values()))
    return {line: order.index(rank) + 1 for line, rank in ranks.items()}


def _get_heading_depth(passage: Passage, bookmark_depth: int | None) -> int:
    if bookmark_depth is not None:
        return bookmark_depth
    number = _SECTION_NUMBER.match(passage.text)
    return number[0].count(".") if number else 0


def read_bookmarks(document: pdfium.PdfDocument) -> dict[tuple[int, str], int]:
    """Return each bookmark's depth, keyed by its page index and normalized title."""
    targets = ((bookmark, bookmark.get_dest()) for bookmark in document.get_toc())
    return {
        (target.get_index(), normalize_title(bookmark.get_title())): bookmark.level
        for bookmark, target in targets
        if target and normalize_title(bookmark.get_title())
    }


def normalize_title(title: str) -> str:
    """Return the case-folded letters of `title`, since a bookmark may omit the heading's number."""
    return "".join(filter(str.isalpha, title.casefold()))


def _is_heading_candidate(passage: Passage, following: list[Passage], body_size: float) -> bool:
    text = passage.text
    if (
        len(text.split()) > _MAX_WORDS
        or len(normalize_title(text)) < 3
        or text.endswith((".", ",", ":"))
    ):
        return False
    is_bold_line = (
        passage.is_bold and passage.size > body_size - FONT_SIZE_TOLERANCE and not text[0].islower()
    )
    return passage.size > 1.12 * body_size or (
        is_bold_line and _is_followed_by_prose(passage, following)
    )


def _is_followed_by_prose(heading: Passage, following: list[Passage]) -> bool:
    """Return True if sentences follow `heading`, or it has a role: a table header has neither."""
    first = next((passage.text for passage in following if not passage.is_bold), "")
    is_text = SENTENCE_END.search(first) or BULLET.match(first) or len(first.split()) > _MAX_WORDS
    return bool(is_text) or classify_heading(heading.text) is not Role.PROSE
