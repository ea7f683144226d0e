"""Locate each caption's figure or table, on the caption's page and on adjacent pages."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import pypdfium2 as pdfium

from scigram.images.bounding_box import BoundingBox, compute_enclosing_box
from scigram.readers.papers.body import BodyText
from scigram.readers.papers.captions import Caption
from scigram.readers.papers.page_layout import build_page_layout
from scigram.readers.papers.regions import PageLayout, find_regions
from scigram.readers.pdf.boxes import BELOW
from scigram.readers.pdf.lines import Cell, Line

_COLUMN_TOLERANCE = 8  # points between the starts of two cells, which may be centred


class PageRegion(NamedTuple):
    page: int
    box: BoundingBox


@dataclass
class RegionLocator:
    document: pdfium.PdfDocument
    body: BodyText
    lines: list[list[Line]]
    captions: list[list[Caption]]

    def locate_regions(self) -> dict[Caption, list[PageRegion]]:
        """Return the regions of each caption's figure or table, in page order."""
        page_layouts = [
            self._build_layout(index) for index, captions in enumerate(self.captions) if captions
        ]
        parts = {
            caption: [PageRegion(caption.page, box)]
            for caption, box in find_regions(page_layouts).items()
        }
        uncaptioned_pages = {index for index, captions in enumerate(self.captions) if not captions}
        for caption in chain(*self.captions):
            if caption.kind == "figure" and caption not in parts:
                adjacent_pages = {caption.page - 1, caption.page + 1}
                if part := self._find_full_page_figure(uncaptioned_pages & adjacent_pages):
                    parts[caption] = [part]
                    uncaptioned_pages.remove(part.page)
            elif caption.kind == "table" and caption in parts:
                while part := self._find_table_continuation(parts[caption][-1]):
                    parts[caption].append(part)
        return parts

    def _find_full_page_figure(self, page_indexes: set[int]) -> PageRegion | None:
        """Return the first figure that fills one of `page_indexes`, or None."""
        candidates = (
            (index, self._build_layout(index).find_full_page_figure())
            for index in sorted(page_indexes)
        )
        return next((PageRegion(index, box) for index, box in candidates if box), None)

    def _find_table_continuation(self, last: PageRegion) -> PageRegion | None:
        """Return the uncaptioned rows that continue the table `last` on the next page, or None."""
        index, lines = last.page + 1, self.lines[last.page]
        if index == len(self.lines) or any(line.box.top > last.box.bottom for line in lines):
            return None
        above = group_into_rows(line for line in lines if last.box.contains_centre_of(line.box))
        below = [line for line in self.lines[index] if line.box.has_horizontal_overlap(last.box)]
        if not (above and below and _has_same_columns(above[-1], group_into_rows(below)[0])):
            return None
        top = min(line.box.top for line in below) - self.body.size
        start = Caption(
            "table", [Line((), last.box._replace(top=top - self.body.size, bottom=top), 0, index)]
        )
        stack = self._build_layout(index, start).stacks[start].get(BELOW)
        return (
            PageRegion(index, compute_enclosing_box(element.box for element in stack))
            if stack
            else None
        )

    def _build_layout(self, page_index: int, *extra_captions: Caption) -> PageLayout:
        captions = [*self.captions[page_index], *extra_captions]
        return build_page_layout(
            self.document, page_index, self.lines[page_index], captions, self.body
        )


def group_into_rows(lines: Iterable[Line]) -> list[list[Cell]]:
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.box.bottom):
        if not rows or line.box.bottom - rows[-1][0].box.bottom > 0.6 * line.size:
            rows.append([])
        rows[-1].append(line)
    return [
        sorted((cell for line in row for cell in line.cells), key=lambda cell: cell.left)
        for row in rows
    ]


def _has_same_columns(above: list[Cell], below: list[Cell]) -> bool:
    match_count = sum(any(abs(a.left - b.left) < _COLUMN_TOLERANCE for a in above) for b in below)
    return match_count > max(len(below) / 2, 1)
