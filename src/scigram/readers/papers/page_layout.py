"""Classify a page's content as captions, body text, and elements of figures and tables."""

import pypdfium2 as pdfium

from scigram.images.bounding_box import BoundingBox
from scigram.readers.papers.body import BodyText
from scigram.readers.papers.captions import Caption, get_glyph_box
from scigram.readers.papers.foreground import ForegroundMask
from scigram.readers.papers.headings import is_heading
from scigram.readers.papers.labels import CONTINUATION_NOTE
from scigram.readers.papers.regions import LayoutElement, PageLayout
from scigram.readers.pdf import layout
from scigram.readers.pdf.lines import Line


def build_page_layout(
    document: pdfium.PdfDocument,
    page_index: int,
    lines: list[Line],
    captions: list[Caption],
    body: BodyText,
) -> PageLayout:
    page, area = body.pages[page_index].box, body.get_content_area(page_index)
    mask = ForegroundMask(document, page_index, page, area)
    caption_lines = {line for caption in captions for line in caption.lines}
    visible = [
        line for line in lines if line not in caption_lines and mask.has_foreground(line.box)
    ]
    components = mask.find_components()
    for component in components:
        if any(component.contains(caption.box.pad(-1)) for caption in captions):
            mask.erase_frame(component)
        elif component.width > 0.9 * page.width and component.height < 2 * body.size:
            mask.erase_box(component)  # the rule above a running footer
    frames = [
        component
        for component in components
        if component.width > 50 and component.height < 0.9 * area.height
    ]
    body_lines = _find_body_lines(visible, frames, body)
    for line in [*lines, *body.numbered_lines[page_index]]:
        mask.erase_box(get_glyph_box(line))
    elements = [LayoutElement(component, False) for component in mask.find_components()]
    elements += [
        LayoutElement(get_glyph_box(line), True) for line in visible if line not in body_lines
    ]
    return PageLayout(
        captions,
        elements,
        [*map(get_glyph_box, body_lines), *(caption.box for caption in captions)],
    )


def _find_body_lines(lines: list[Line], frames: list[BoundingBox], body: BodyText) -> set[Line]:
    """Return the lines of paragraphs and their headings. Text inside `frames` may be a figure."""
    passages = layout.group_into_passages(layout.sort_in_reading_order(lines), body.leading)
    unframed = [
        passage for passage in passages if not any(frame.contains(passage.box) for frame in frames)
    ]
    body_passages = [
        passage
        for passage in unframed
        if body.is_prose(passage, lines) or CONTINUATION_NOTE.fullmatch(passage.text)
    ]
    headings = [
        passage
        for passage in unframed
        if is_heading(passage, body) and body.is_alone_in_column(passage, lines)
    ]
    for heading in sorted(headings, key=lambda passage: -passage.box.top):
        box = heading.box
        below = box._replace(top=box.bottom + 1, bottom=box.bottom + 3 * heading.size)
        if any(below.overlaps(passage.box) for passage in body_passages):
            body_passages.append(heading)
    return {line for passage in body_passages for line in passage.lines}
