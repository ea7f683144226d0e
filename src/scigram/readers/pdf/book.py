"""Read a PDF as lessons: classify its content as headings, paragraphs, captions and figures."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pypdfium2 as pdfium

from scigram.images.bounding_box import BoundingBox
from scigram.readers.blocks import Block, Figure, Heading, Lesson, Paragraph
from scigram.readers.outline import build_lessons
from scigram.readers.pdf import layout
from scigram.readers.pdf.files import (
    build_scanned_error,
    check_streams,
    check_text_encoding,
    open_pdf,
)
from scigram.readers.pdf.headings import HeadingLevels, compute_heading_levels
from scigram.readers.pdf.images import (
    FigureRegion,
    crop_figure,
    filter_content_graphics,
    find_figure_regions,
)
from scigram.readers.pdf.layout import FONT_SIZE_TOLERANCE, Passage
from scigram.readers.pdf.pages import Page, read_page
from scigram.readers.prose import (
    BULLET,
    CAPTION,
    SENTENCE_END,
    build_block,
    normalize_prose,
    strip_bullet,
)

_CONTENTS_LINE = re.compile(r"(\. ?){5}")


def read_lessons(path: Path) -> list[Lesson]:
    """Return the lessons of the PDF at `path`. Raise UnreadableFile if it has no usable text."""
    with open_pdf(path) as document:
        check_streams(path)
        pages = [read_page(document, index) for index in range(len(document))]
        lines = [line for page in pages for line in page.lines]
        check_text_encoding(path, lines)
        if not any(len(line.text.split()) > 3 for line in lines):
            raise build_scanned_error(path)
        blocks = _BookReader(document, pages, path).read_blocks()
    return build_lessons(blocks, path)


class _BookReader:
    def __init__(self, document: pdfium.PdfDocument, pages: list[Page], path: Path) -> None:
        self.document, self.pages, self.path = document, pages, path
        self.body_font_size = layout.estimate_body_font_size(pages)
        self.words = layout.collect_page_words(pages)

    def read_blocks(self) -> list[Block]:
        items = list(self._iter_passages_and_figures())
        passages = [item for item in items if isinstance(item, Passage)]
        levels = compute_heading_levels(passages, self.document, self.body_font_size)
        blocks: list[Block | None] = []
        for item in self._merge_split_paragraphs(items, levels):
            if isinstance(item, Figure):
                blocks.append(item)
            elif item.lines[0] in levels:
                blocks.append(Heading(self._extract_text(item), levels[item.lines[0]]))
            else:
                blocks.append(self._build_paragraph(item))
        return [block for block in blocks if block]

    def _iter_passages_and_figures(self) -> Iterator[Passage | Figure]:
        by_page = zip(
            layout.extract_passages(self.pages), filter_content_graphics(self.pages), strict=True
        )
        for index, (passages, graphics) in enumerate(by_page):
            regions = find_figure_regions(graphics, passages, self.body_font_size)
            items: list[Passage | Figure] = list(passages)
            for number, region in reversed(list(enumerate(regions, 1))):
                anchor = region.caption or _find_passage_above(region.box, passages)
                position = items.index(anchor) + 1 if anchor else 0
                items.insert(position, self._build_figure(region, index, number))
            yield from (
                i for i in items if isinstance(i, Figure) or not _is_figure_text(regions, i)
            )

    def _build_figure(self, region: FigureRegion, page_index: int, number: int) -> Figure:
        url = f"{self.path.absolute()}#page-{page_index + 1}-figure-{number}"
        caption = self._extract_text(region.caption) if region.caption else ""
        data, drawing = crop_figure(self.document, page_index, region.box)
        return Figure(url, caption, "", data, drawing=drawing)

    def _merge_split_paragraphs(
        self, items: list[Passage | Figure], levels: HeadingLevels
    ) -> list[Passage | Figure]:
        """Return `items` with the paragraphs merged that a figure, column or page break splits."""
        merged: list[Passage | Figure] = []
        unfinished: Passage | None = None
        for item in items:
            if isinstance(item, Passage) and item.lines[0] in levels:
                unfinished = None
            elif (
                isinstance(item, Passage)
                and abs(item.size - self.body_font_size) <= FONT_SIZE_TOLERANCE
            ):
                if unfinished and _is_continuation(unfinished, item):
                    unfinished.lines += item.lines
                    unfinished = None if SENTENCE_END.search(item.text) else unfinished
                    continue
                is_unfinished = len(item.text.split()) > 4 and not SENTENCE_END.search(item.text)
                unfinished = item if is_unfinished else None
            merged.append(item)
        return merged

    def _build_paragraph(self, passage: Passage) -> Block | None:
        text = passage.text
        is_sentence = len(text.split()) > 3 and SENTENCE_END.search(text)
        is_list_item = bool(BULLET.match(text))
        # Text in a small font that is not a sentence is a table cell or a diagram label.
        if passage.size < self.body_font_size - FONT_SIZE_TOLERANCE and not (
            is_sentence or is_list_item
        ):
            return None
        if _CONTENTS_LINE.search(text) or sum(map(str.isalpha, text)) < len(text) / 2:
            return None
        block = build_block(layout.join_line_spans(passage, self.words), depth=int(is_list_item))
        if isinstance(block, Paragraph):
            return replace(block, text=strip_bullet(block.text))
        return block

    def _extract_text(self, passage: Passage) -> str:
        return normalize_prose(
            "".join(span.text for span in layout.join_line_spans(passage, self.words))
        )


def _is_continuation(unfinished: Passage, passage: Passage) -> bool:
    last, first = unfinished.lines[-1], passage.lines[0]
    is_just_below = first.page == last.page and 0 < first.box.top - last.box.top < 3 * last.size
    return passage.text[0].islower() and not is_just_below and not BULLET.match(passage.text)


def _find_passage_above(box: BoundingBox, passages: list[Passage]) -> Passage | None:
    candidates = (
        passage
        for passage in reversed(passages)
        if passage.box.top < box.top and passage.box.has_horizontal_overlap(box)
    )
    return next(candidates, None)


def _is_figure_text(regions: list[FigureRegion], passage: Passage) -> bool:
    """Return True if `passage` is a caption, or a label inside a captioned region."""
    is_label = any(box.contains_centre_of(passage.box) for box, caption in regions if caption)
    return is_label or bool(CAPTION.match(passage.text))
