"""Locate the figures on a PDF's pages, and crop them."""

import io
from collections import Counter
from contextlib import closing, suppress
from typing import NamedTuple

import pypdfium2 as pdfium
from PIL.Image import Image

from scigram.images.bounding_box import BoundingBox, compute_enclosing_box
from scigram.images.pdf_drawing import extract_drawing
from scigram.readers.figures import MIN_SIDE
from scigram.readers.pdf.boxes import ABOVE, BELOW, measure_distances
from scigram.readers.pdf.layout import FONT_SIZE_TOLERANCE, Passage
from scigram.readers.pdf.pages import Graphic, Page
from scigram.readers.prose import CAPTION

_RENDER_SCALE = 2.5  # 180 DPI
_MAX_SIDE_PIXELS = 2000
_MAX_FIGURE_GAP = 45  # points between a caption and its figure, or between a figure's parts
_MAX_LABEL_GAP = 12  # points between a figure and an adjacent label


class FigureRegion(NamedTuple):
    box: BoundingBox
    caption: Passage | None


def filter_content_graphics(pages: list[Page]) -> list[list[Graphic]]:
    """Return each page's graphics, without backgrounds, long rules and repeated logos."""
    position_counts = Counter(
        position for page in pages for position in set(map(_round_position, page.graphics))
    )
    return [
        [
            graphic
            for graphic in page.graphics
            if position_counts[_round_position(graphic)] <= max(len(pages) / 3, 1)
            or _is_large_image(graphic, page)
            if graphic.box.width * graphic.box.height < 0.8 * page.box.width * page.box.height
            if graphic.box.height > 3 or graphic.box.width < page.box.width / 2
        ]
        for page in pages
    ]


def find_figure_regions(
    graphics: list[Graphic], passages: list[Passage], body_size: float
) -> list[FigureRegion]:
    """Return the region of the graphics next to each figure caption, and uncaptioned images."""
    prose = [p for p in passages if CAPTION.match(p.text) or _is_prose(p, body_size)]
    labels = [p.box for p in passages if p not in prose and p.size < 1.15 * body_size]
    unassigned = [
        g for g in graphics if g.is_image or not any(g.box.contains_centre_of(p.box) for p in prose)
    ]
    regions = []
    for caption in (p for p in prose if CAPTION.match(p.text) and p.text[0] in "Ff"):
        text_regions = [p.box for p in prose if p is not caption]
        parts = _find_adjacent_graphics(
            caption.box, unassigned, text_regions, ABOVE
        ) or _find_adjacent_graphics(caption.box, unassigned, text_regions, BELOW)
        if parts:
            unassigned = [graphic for graphic in unassigned if graphic not in parts]
            regions.append(
                FigureRegion(
                    _expand_to_labels(compute_enclosing_box(g.box for g in parts), labels), caption
                )
            )
    regions += [FigureRegion(graphic.box, None) for graphic in unassigned if graphic.is_image]
    return [p for p in regions if min(p.box.width, p.box.height) >= MIN_SIDE]


def crop_figure(
    document: pdfium.PdfDocument, page_index: int, box: BoundingBox
) -> tuple[bytes, str | None]:
    """Return `box` as a JPEG, and the JSON of its VectorDrawing if pdfium can extract it.

    It is rendered, since labels are often drawn over an image.
    """
    image = render_region(document, page_index, box)
    drawing = None
    with suppress(pdfium.PdfiumError), closing(document[page_index]) as page:
        width, height = page.get_size()
        left, top, right, bottom = box
        visible_box = BoundingBox(max(left, 0), max(top, 0), min(right, width), min(bottom, height))
        drawing = extract_drawing(page, visible_box, image.size).model_dump_json()
    return encode_jpeg(image), drawing


def render_region(
    document: pdfium.PdfDocument, page_index: int, box: BoundingBox, scale: float = _RENDER_SCALE
) -> Image:
    page = document[page_index]
    width, height = page.get_size()
    margins = (box.left, height - box.bottom, width - box.right, box.top)
    scale = min(scale, _MAX_SIDE_PIXELS / max(box.width, box.height))
    image = page.render(scale=scale, crop=[max(margin, 0) for margin in margins]).to_pil()
    page.close()
    return image


def encode_jpeg(image: Image) -> bytes:
    buffer = io.BytesIO()
    image.convert("RGB").save(buffer, "JPEG", quality=92, subsampling=0)
    return buffer.getvalue()


def _round_position(graphic: Graphic) -> tuple[int, ...]:
    return tuple(map(round, graphic.box))


def _is_large_image(graphic: Graphic, page: Page) -> bool:
    """Return True for a large image: slides have different ones at the same position."""
    return graphic.is_image and graphic.box.height > page.box.height / 6


def _is_prose(passage: Passage, body_size: float) -> bool:
    return passage.size > body_size - FONT_SIZE_TOLERANCE and len(passage.text.split()) > 12


def _find_adjacent_graphics(
    caption: BoundingBox, graphics: list[Graphic], text_regions: list[BoundingBox], side: int
) -> list[Graphic]:
    """Return the consecutive graphics on one `side` of `caption`, up to the next text region."""
    distances = (
        measure_distances(text_region, caption, side)
        for text_region in text_regions
        if text_region.has_horizontal_overlap(caption)
    )
    limit = min((near for near, _ in distances if near > 0), default=1e9)
    parts: list[Graphic] = []
    extent = 0.0
    for graphic in sorted(
        graphics, key=lambda graphic: measure_distances(graphic.box, caption, side)
    ):
        near, far = measure_distances(graphic.box, caption, side)
        if (
            -5 < near < extent + _MAX_FIGURE_GAP
            and far < limit + 5
            and _is_in_column(graphic.box, caption, text_regions)
        ):
            parts.append(graphic)
            extent = max(extent, far)
    return parts


def _is_in_column(box: BoundingBox, caption: BoundingBox, text_regions: list[BoundingBox]) -> bool:
    """Return True if `box` is in the column of `caption`, or in no other column of text."""
    others = (
        text_region
        for text_region in text_regions
        if not text_region.has_horizontal_overlap(caption)
    )
    return box.has_horizontal_overlap(caption) or not any(
        text_region.has_horizontal_overlap(box) for text_region in others
    )


def _expand_to_labels(box: BoundingBox, labels: list[BoundingBox]) -> BoundingBox:
    gap = _MAX_LABEL_GAP
    search_area = BoundingBox(
        box.left - 3 * gap, box.top - gap, box.right + 3 * gap, box.bottom + gap
    )
    nearby_labels = [label for label in labels if search_area.contains_centre_of(label)]
    return compute_enclosing_box(
        [
            box,
            *(BoundingBox(b.left - 2, b.top - 2, b.right + 2, b.bottom + 3) for b in nearby_labels),
        ]
    )
