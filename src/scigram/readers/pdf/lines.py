"""Group a page's characters into lines."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

from scigram.images.bounding_box import BoundingBox
from scigram.readers.prose import Span

_BOLD_FONT = re.compile(r"bold|black|heavy|demi|-medi|cmbx|[.-]b(?:i|d)?\b", re.IGNORECASE)
_MAX_SPACE_WIDTH = 2.0  # in font sizes; a wider gap separates columns or cells
_MAX_LINE_LENGTH = 150  # characters
_SUPERSCRIPT_NUMBER = re.compile(r"[-−–]?\d")
_ACCENTS = dict(zip("`´ˆ˜¨˚ˇ", "\u0300\u0301\u0302\u0303\u0308\u030a\u030c", strict=True))
_MIN_CELL_GAP = 0.8  # in font sizes; separates a compact table's cells, but rarely words


class Char(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    font: str


class Cell(NamedTuple):
    text: str
    left: float


@dataclass(frozen=True)
class Line:
    spans: tuple[Span, ...]
    box: BoundingBox  # from the baseline to the height of a capital, so that lines never overlap
    size: float
    page: int
    cells: tuple[Cell, ...] = ()  # the text, split at gaps wider than a space
    fonts: frozenset[str] = frozenset()  # of its letters

    @cached_property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


def build_lines(chars: list[Char], page_index: int, graphic_boxes: list[BoundingBox]) -> list[Line]:
    bullets = [
        box for box in graphic_boxes if 1 < box.width < 8 and abs(box.width - box.height) < 1
    ]
    return [
        _prepend_bullet(_build_line(run, page_index), bullets)
        for run in _iter_char_runs(_combine_accents(chars))
    ]


def merge_surrogates(text: str) -> str:
    """Return `text` with the surrogate pairs that pdfium emits merged into code points."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _prepend_bullet(line: Line, bullets: list[BoundingBox]) -> Line:
    """Return `line`, prefixed with a bullet if one is drawn before it, as browsers do."""
    bullet_area = line.box._replace(left=line.box.left - 1.5 * line.size, right=line.box.left)
    if any(map(bullet_area.contains_centre_of, bullets)):
        return replace(line, spans=(Span("• "), *line.spans))
    return line


def _iter_char_runs(chars: Iterable[Char]) -> Iterator[list[Char]]:
    """Yield each run of consecutive characters on one line."""
    run: list[Char] = []
    previous: Char | None = None
    for char in chars:
        if char.text == " ":
            if previous and run[-1].text != " ":
                run.append(previous._replace(text=" "))
            continue
        if previous and not _is_adjacent(previous, char):
            yield run
            run = []
        run.append(char)
        previous = char
    if run:
        yield run


def _is_adjacent(previous: Char, char: Char) -> bool:
    size = max(previous.size, char.size)
    is_same_baseline = abs(char.baseline - previous.baseline) < 0.7 * size
    return is_same_baseline and -2 * size < char.left - previous.right < _MAX_SPACE_WIDTH * size


def _build_line(chars: list[Char], page_index: int) -> Line:
    size, baseline = Counter((round(c.size, 1), c.baseline) for c in chars).most_common(1)[0][0]
    chars = list(_mark_superscripts(chars, size, baseline))
    spans = tuple(
        Span(_join_chars(group), "bold" if is_bold else "")
        for is_bold, group in groupby(chars, key=lambda char: _is_bold(char.font))
    )
    box = BoundingBox(chars[0].left, baseline - 0.7 * size, chars[-1].right, baseline)
    fonts = frozenset(char.font for char in chars if char.text.isalpha())
    return Line(spans, box, size, page_index, _split_cells(chars, size), fonts)


@cache
def _is_bold(font: str) -> bool:
    return bool(_BOLD_FONT.search(font))


def _mark_superscripts(chars: list[Char], size: float, baseline: float) -> Iterator[Char]:
    """Yield `chars` with "^" before each superscript number, so that 10^3 is not read as 103."""

    def is_superscript(char: Char) -> bool:
        return char.size < 0.85 * size and char.baseline < baseline - 0.2 * size

    for raised, (first, *rest) in groupby(chars, key=is_superscript):
        is_number = raised and _SUPERSCRIPT_NUMBER.match(_join_chars([first, *rest]))
        yield first._replace(text=f"^{first.text}") if is_number else first
        yield from rest


def _combine_accents(chars: list[Char]) -> list[Char]:
    """Return `chars` with each accent combined with the letter below it.

    TeX draws an accent as a separate glyph, and pdfium may return it anywhere in the line.
    """
    chars = list(chars)
    for index, accent in [item for item in enumerate(chars) if item[1].text in _ACCENTS]:
        center = (accent.left + accent.right) / 2
        for other_index in range(
            max(index - _MAX_LINE_LENGTH, 0), min(index + _MAX_LINE_LENGTH, len(chars))
        ):
            char = chars[other_index]
            is_under = (
                char.left < center < char.right and char.text.isalpha() and other_index != index
            )
            if is_under and abs(char.baseline - accent.baseline) < char.size / 2:
                chars[other_index] = char._replace(
                    text=char.text.replace("ı", "i") + _ACCENTS[accent.text]
                )
                chars[index] = accent._replace(text="")
                break
    return [char for char in chars if char.text]


def _split_cells(chars: list[Char], size: float) -> tuple[Cell, ...]:
    cells = [[chars[0]]]
    for previous, char in pairwise(chars):
        if char.left - previous.right > _MIN_CELL_GAP * size:
            cells.append([])
        cells[-1].append(char)
    return tuple(Cell(_join_chars(cell).strip(), cell[0].left) for cell in cells)


def _join_chars(chars: Iterable[Char]) -> str:
    return merge_surrogates("".join(char.text for char in chars))
