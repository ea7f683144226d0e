"""Parse the label at the start of a caption."""

import re
from typing import NamedTuple

from scigram.readers.papers.elements import ElementKind

_LABEL = re.compile(
    r"(?P<series>(?:supplementa(?:ry|l)|suppl?\.|extended data|appendix) )?"
    r"(?P<noun>fig(?:ure)?|tab(?:le)?|scheme)\.? ?"
    r"(?P<number>(?-i:(?:[A-Z][.-]?)?\d+(?:[.-]\d+)*[a-z]?|[IVXL]+\b))",
    re.I,
)
# In body text, only following punctuation or a capital distinguishes a label from a mention.
_CAPTION_START = re.compile(
    _LABEL.pattern
    + r"(?:\s*[.:|–—](?!\d)\s*|\s+-\s+|\s+(?=(?-i:[A-Z(\d“]|[a-z]{1,2}-?[A-Z]|continued))|\s*$)",
    re.I,
)
_CONTINUED = re.compile(r"[(\[]?[.… ]*cont(inued|d|\b)[.… ]*(from [a-z ]+)?[)\]]?[.: ]*", re.I)
CONTINUATION_NOTE = re.compile(r"\s*\(?continued on (the )?(next|following) page[.… ]*\)?", re.I)


class CaptionLabel(NamedTuple):
    """A caption's label, such as "Fig. 2 |", and the text after it."""

    kind: ElementKind
    number: str
    rest: str  # the caption without the label and any "continued" note
    is_continued: bool


def parse_caption_label(text: str, is_caption: bool = False) -> CaptionLabel | None:
    """Return the label at the start of `text`, or None.

    A separately numbered series keeps its name in `number`, such as "Scheme 1". If `is_caption`,
    the label needs no delimiter after it.
    """
    pattern = _LABEL if is_caption else _CAPTION_START
    match = pattern.match(text.strip())
    if not match:
        return None
    noun = match["noun"].title()
    series = (match["series"] or "").title() + ("Scheme " if noun == "Scheme" else "")
    number = match["number"] if match["number"][0].isalpha() and noun != "Scheme" else None
    rest = text.strip()[match.end() :]
    continued = _CONTINUED.match(rest)
    return CaptionLabel(
        "table" if noun.startswith("Tab") else "figure",
        number or series + match["number"],
        rest[continued.end() :] if continued else rest,
        bool(continued),
    )
