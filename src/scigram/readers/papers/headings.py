"""Distinguish a paper's headings from its other short lines."""

import re

from scigram.readers.papers.body import BodyText
from scigram.readers.papers.sections import (
    APPENDIX,
    SECTION_NUMBER,
    is_section_heading,
    strip_heading_number,
)
from scigram.readers.pdf.headings import normalize_title
from scigram.readers.pdf.layout import FONT_SIZE_TOLERANCE, Passage

_MAX_WORDS = 20
# This numbering marks a heading in any font style; a bare "1." may start a list item.
_SUBSECTION = re.compile(r"((\d+|[A-Z])(\.\d+)+\.?|[A-Z]\.|[IVX]+\.) +[A-Z]")


def is_heading(passage: Passage, body: BodyText) -> bool:
    text = passage.text
    name = strip_heading_number(text)
    words = re.findall(r"[^\W\d]{3,}", name)
    if not words or len(text.split()) > _MAX_WORDS or len(passage.lines) > 3 or "=" in text:
        return False
    is_large = passage.size > body.size + FONT_SIZE_TOLERANCE
    is_emphasized = is_large or passage.is_bold or (name.isupper() and len("".join(words)) > 5)
    if is_section_heading(text) or (passage.page, normalize_title(text)) in body.bookmarks:
        return is_emphasized or not text.endswith(".")
    if name[0].islower() or text.endswith((",", ";")) or len(passage.lines[0].cells) > 2:
        return False
    if body.has_body_size(passage) and _is_run_in_heading(passage, body):
        return False
    if passage.size < 0.9 * body.size:
        is_marked = name.isupper() or bool(SECTION_NUMBER.match(text))
        return is_emphasized and is_marked and passage.size > 0.75 * body.size
    if text.endswith((".", ":")):
        return is_emphasized and bool(SECTION_NUMBER.match(text) or APPENDIX.match(text))
    is_title = name[0].isupper() and len(name.split()) <= _MAX_WORDS / 2
    has_distinct_font = body.is_at_column_start(passage.box) and not body.has_body_font(passage)
    return is_emphasized or bool(_SUBSECTION.match(text)) or (has_distinct_font and is_title)


def is_end_of_references(heading: Passage, references: Passage) -> bool:
    """Return True if `heading` starts a new section after the heading `references`.

    A reference's authors may be bold, or start with an initial that resembles an appendix letter.
    """
    text = heading.text
    if is_section_heading(text) or APPENDIX.match(text):
        return True
    is_as_large = heading.size > references.size - FONT_SIZE_TOLERANCE
    has_same_style = heading.is_bold == references.is_bold or heading.size > references.size
    is_lettered = heading.is_bold and bool(SECTION_NUMBER.match(text))
    return text.count(",") < 2 and ((is_as_large and has_same_style) or is_lettered)


def _is_run_in_heading(passage: Passage, body: BodyText) -> bool:
    """Return True if `passage` is a paragraph's bold opening words that fill its first line."""
    is_full_width = len(passage.lines) == 1 and body.is_at_column_end(passage.box)
    return is_full_width and not SECTION_NUMBER.match(passage.text)
