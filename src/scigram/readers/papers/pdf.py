"""Read a paper's PDF: extract its figures and tables, then the remaining text in order."""

from collections.abc import Iterator
from itertools import chain, groupby, pairwise, takewhile
from pathlib import Path

import pypdfium2 as pdfium

from scigram.images.bounding_box import compute_enclosing_box
from scigram.readers.papers.body import BodyText
from scigram.readers.papers.captions import Caption, find_captions
from scigram.readers.papers.checks import check_page_count, check_text_layer
from scigram.readers.papers.elements import Element, Paper
from scigram.readers.papers.paragraphs import ParagraphBuilder, join_line_text
from scigram.readers.papers.parts import RegionLocator
from scigram.readers.papers.sections import assign_sections
from scigram.readers.papers.visuals import build_visual_element, collect_visuals
from scigram.readers.pdf import layout
from scigram.readers.pdf.files import check_streams, open_pdf
from scigram.readers.pdf.headings import read_bookmarks
from scigram.readers.pdf.layout import Passage
from scigram.readers.pdf.lines import Line
from scigram.readers.pdf.pages import read_page

_MAX_TITLE_TOP = 350  # points from the top


def read_pdf(path: Path, max_pages: int) -> Paper:
    with open_pdf(path) as document:
        check_page_count(path, len(document), max_pages)
        check_streams(path)
        pages = [read_page(document, index) for index in range(len(document))]
        body = BodyText(pages, read_bookmarks(document))
        areas = map(body.get_content_area, range(len(document)))
        lines = [
            [line for line in page.lines if area.contains_centre_of(line.box) and line.size > 0]
            for page, area in zip(body.pages, areas, strict=True)
        ]
        check_text_layer(path, lines)
        title = _find_title(lines[0])
        if title and title.size > 1.2 * body.size:  # above it is the journal's masthead
            lines[0] = [line for line in lines[0] if line.box.bottom > title.box.top]
        reader = _PaperReader(document, body, lines)
        name = join_line_text(title.lines, reader.words) if title else ""
        return Paper(name, len(document), assign_sections(reader.build_elements()))


def _find_title(lines: list[Line]) -> Passage | None:
    """Return the text of three or more words in the largest font near the top of the page."""
    top_lines = [line for line in lines if line.box.top < _MAX_TITLE_TOP]
    sizes = sorted({line.size for line in top_lines}, reverse=True)
    for size in sizes:
        same_size = sorted(
            (line for line in top_lines if line.size == size), key=lambda line: line.box.bottom
        )
        title = same_size[:1]
        title += [below for _, below in takewhile(_is_same_title, pairwise(same_size))]
        if len(Passage(title).text.split()) > 2:
            return Passage(title)
    return None


def _is_same_title(pair: tuple[Line, Line]) -> bool:
    above, below = pair
    has_same_style = above.spans[0].mark == below.spans[0].mark
    return has_same_style and below.box.bottom - above.box.bottom < 2.5 * above.size


class _PaperReader:
    def __init__(
        self, document: pdfium.PdfDocument, body: BodyText, lines: list[list[Line]]
    ) -> None:
        self.document, self.body, self.lines = document, body, lines
        self.words = layout.collect_page_words(body.pages)
        self.captions = [find_captions(page, body) for page in lines]
        self.parts = RegionLocator(document, body, lines, self.captions).locate_regions()
        self.visuals = collect_visuals(list(chain(*self.captions)), self.parts, self.words)

    def build_elements(self) -> list[Element]:
        items = [item for index in range(len(self.lines)) for item in self._iter_page_items(index)]
        return ParagraphBuilder(self.body, self.words).build_elements(items)

    def _iter_page_items(self, page_index: int) -> Iterator[Passage | Element]:
        """Yield a page's content in reading order.

        Each visual is sorted as one large line, so that a wide one separates the columns.
        """
        captions = [caption for caption in self.captions[page_index] if caption in self.visuals]
        placeholders = {self._build_placeholder_line(caption): caption for caption in captions}
        parts = (part for visual in self.visuals.values() for part in visual.parts)
        occupied = [caption.box for caption in captions] + [
            box for page, box in parts if page == page_index
        ]
        text = [
            line
            for line in self.lines[page_index]
            if not any(box.contains_centre_of(line.box) for box in occupied)
        ]
        for caption, lines in groupby(
            layout.sort_in_reading_order([*text, *placeholders]), key=placeholders.get
        ):
            if caption is None:
                yield from layout.group_into_passages(list(lines), self.body.leading)
            elif self.visuals[caption].caption is caption:
                yield build_visual_element(self.visuals[caption], self.document, self.body.pages)

    def _build_placeholder_line(self, caption: Caption) -> Line:
        boxes = [box for page, box in self.parts.get(caption, []) if page == caption.page]
        return Line((), compute_enclosing_box([caption.box, *boxes]).pad(-2), 0, caption.page)
