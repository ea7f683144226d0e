"""Measure a paper's body text, to distinguish it from margins, figures and tables."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from statistics import median

from scigram.images.bounding_box import BoundingBox
from scigram.readers.papers.line_numbers import find_numbered_lines, remove_line_numbers
from scigram.readers.pdf import layout
from scigram.readers.pdf.layout import FONT_SIZE_TOLERANCE, MARGIN_FRACTION, Passage
from scigram.readers.pdf.lines import Line
from scigram.readers.pdf.pages import Page
from scigram.readers.prose import BULLET

# The end of a sentence, optionally followed by a footnote or citation number.
CITED_SENTENCE_END = re.compile(r"[.?!:][\"'”’)\]]* ?(\^[\d, –-]+)?$")


class BodyText:
    """The font size, line width, column edges and leading of a paper's body text."""

    def __init__(self, pages: list[Page], bookmarks: Collection[tuple[int, str]]) -> None:
        self.bookmarks = bookmarks
        self.numbered_lines = find_numbered_lines(pages)
        self.pages = pages = list(map(remove_line_numbers, pages, self.numbered_lines, strict=True))
        self.size = _estimate_body_font_size(pages)
        self._headers = layout.find_running_headers(pages, self.size)
        self._lines = [
            [
                line
                for line in page.lines
                if self.has_body_size(line) and is_prose_line(line) and line not in headers
            ]
            for page, headers in zip(pages, self._headers, strict=True)
        ]
        boxes = [line.box for lines in self._lines for line in lines]
        self.width = median([box.width for box in boxes] or [0])
        self._column_lefts = _find_frequent_positions([box.left for box in boxes])
        self._column_rights = _find_frequent_positions([box.right for box in boxes])
        self._text_extents = {
            box: self._measure_text_extent(box) for box in {page.box for page in pages}
        }
        self.leading = layout.estimate_leading(self._lines, self.size)
        self._position_counts = Counter(
            position
            for page in pages
            for position in {_round_vertical_extent(graphic.box) for graphic in page.graphics}
        )

    def has_body_size(self, text: Line | Passage) -> bool:
        return abs(text.size - self.size) <= FONT_SIZE_TOLERANCE

    def has_body_font(self, passage: Passage) -> bool:
        """Return True if any line of `passage` uses the most common font of its page."""
        fonts = Counter(font for line in self._lines[passage.page] for font in line.fonts)
        return not fonts or any(fonts.most_common(1)[0][0] in line.fonts for line in passage.lines)

    def is_at_column_start(self, box: BoundingBox) -> bool:
        return any(abs(box.left - left) < 2 for left in self._column_lefts)

    def is_at_column_end(self, box: BoundingBox) -> bool:
        return any(abs(box.right - right) < 2 for right in self._column_rights)

    def get_content_area(self, page_index: int) -> BoundingBox:
        """Return the page's box without its running headers and footers, rules and logos."""
        page = self.pages[page_index]
        top, bottom = self._text_extents[page.box]
        recurring = [
            graphic.box
            for graphic in page.graphics
            if self._position_counts[_round_vertical_extent(graphic.box)] > 2
        ]
        boilerplate = [line.box.pad(3) for line in self._headers[page_index]] + recurring
        above = [box.bottom + 1 for box in boilerplate if box.bottom < top]
        below = [box.top - 1 for box in boilerplate if box.top > bottom]
        return page.box._replace(top=max([0, *above]), bottom=min([page.box.bottom, *below]))

    def is_prose(self, passage: Passage, neighbours: list[Line]) -> bool:
        """Return True if `passage` is a paragraph of the body text, or the last line of one."""
        lines = passage.lines
        if not self.has_body_size(passage) or sum(map(is_tabular, lines)) > len(lines) / 2:
            return False
        is_aligned = bool(BULLET.match(passage.text)) or any(
            self.is_at_column_start(line.box) or self.is_at_column_end(line.box) for line in lines
        )
        if any(is_prose_line(line) and line.box.width > 0.8 * self.width for line in lines):
            return is_aligned
        is_sentence = CITED_SENTENCE_END.search(passage.text) and self.is_at_column_start(
            passage.box
        )
        return bool(is_sentence) and self.is_alone_in_column(passage, neighbours)

    def is_alone_in_column(self, passage: Passage, neighbours: list[Line]) -> bool:
        """Return True if no other line shares the row and column of `passage`, unlike a cell."""
        box = passage.lines[0].box
        left = max((x for x in self._column_lefts if x < box.left + 2), default=box.left)
        row = box._replace(left=left, right=left + self.width)
        return not any(row.contains_centre_of(x.box) for x in neighbours if x not in passage.lines)

    def _measure_text_extent(self, page: BoundingBox) -> tuple[float, float]:
        """Return the top and bottom of the body text on pages of this size.

        Repeated content between the two is not a running header.
        """
        same_size_pages = [
            lines for p, lines in zip(self.pages, self._lines, strict=True) if p.box == page
        ]
        tops = sorted(min(line.box.top for line in lines) for lines in same_size_pages if lines)
        bottoms = sorted(
            -max(line.box.bottom for line in lines) for lines in same_size_pages if lines
        )
        margin = MARGIN_FRACTION * page.height
        if not tops:
            return margin / 2, page.height - margin / 2
        top, bottom = tops[len(tops) // 5] - 5, 3 - bottoms[len(tops) // 5]
        return min(top, margin), max(bottom, page.height - margin - self.size)


def is_prose_line(line: Line) -> bool:
    return line.text.count(" ") >= 4 and not is_tabular(line)


def is_tabular(line: Line) -> bool:
    """Return True if `line` has table cells. Justified text has wide gaps between all words."""
    word_count = sum(" " not in text and text[:1].islower() for text, _ in line.cells)
    return len(line.cells) > 2 and word_count < len(line.cells) / 2


def _estimate_body_font_size(pages: list[Page]) -> float:
    """Return the largest common font size: tables and references may be longer, but are smaller."""
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page.lines if is_prose_line(line)):
        sizes[line.size] += len(line.text)
    max_count = max(sizes.values(), default=0)
    return max((size for size in sizes if sizes[size] > 0.6 * max_count), default=10)


def _find_frequent_positions(positions: Iterable[float]) -> list[int]:
    counts = Counter(map(round, positions))
    return [position for position, count in counts.items() if count > max(0.04 * counts.total(), 1)]


def _round_vertical_extent(box: BoundingBox) -> tuple[int, int]:
    """Return the rounded top and bottom. The left edge differs between odd and even pages."""
    return round(box.top), round(box.bottom)
