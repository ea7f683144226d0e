"""Convert captions and their regions into figure and table elements."""

import re
from dataclasses import dataclass, field

import pypdfium2 as pdfium
from PIL import Image, ImageChops, ImageOps

from scigram.images.bounding_box import BoundingBox
from scigram.readers.papers.captions import Caption
from scigram.readers.papers.elements import Element, normalize_text
from scigram.readers.papers.labels import CONTINUATION_NOTE, parse_caption_label
from scigram.readers.papers.paragraphs import join_line_text
from scigram.readers.papers.parts import PageRegion, group_into_rows
from scigram.readers.pdf.images import encode_jpeg, render_region
from scigram.readers.pdf.pages import Page

_TIGHT_CELLS = re.compile(r"(\d\.\d+) (?=[-−]?\d+\.\d)")  # two numbers with only a space between
_BORDER_WIDTH = 8  # pixels
_MAX_HEIGHT = 8000  # pixels, for a table of many pages


@dataclass
class Visual:
    """A figure or a table, which may span several pages."""

    caption: Caption
    text: str
    number: str
    parts: list[PageRegion] = field(default_factory=list)


def collect_visuals(
    captions: list[Caption], parts: dict[Caption, list[PageRegion]], words: set[str]
) -> dict[Caption, Visual]:
    """Return the visual of each valid caption. A repeated number continues the earlier visual."""
    latest: dict[tuple[str, str], Visual] = {}
    visuals = {}
    for caption in captions:
        text = CONTINUATION_NOTE.sub("", join_line_text(caption.lines, words))
        if not (label := parse_caption_label(text)):
            continue
        visual = latest.get((label.kind, label.number))
        if visual and label.is_continued:
            visual.text += "" if label.rest in visual.text else f" {label.rest}"
        elif caption not in parts:
            continue
        elif not (visual and label.rest in visual.text):
            visual = latest[label.kind, label.number] = Visual(caption, text, label.number)
        visual.parts += parts.get(caption, [])
        visuals[caption] = visual
    return visuals


def build_visual_element(
    visual: Visual, document: pdfium.PdfDocument, pages: list[Page]
) -> Element:
    crops = [
        _trim_margins(render_region(document, index, box.pad(0.5))) for index, box in visual.parts
    ]
    rows = [row for index, box in visual.parts for row in _extract_rows(pages[index], box)]
    return Element(
        visual.caption.kind,
        visual.parts[0].page + 1,
        visual.text,
        visual.number,
        content="\n".join(filter(None, rows)) or None,
        image=encode_jpeg(stack_images(crops)),
    )


def stack_images(images: list[Image.Image]) -> Image.Image:
    size = max(image.width for image in images), sum(image.height for image in images)
    canvas, top = Image.new("RGB", size, "white"), 0
    for image in images:
        canvas.paste(image, (0, top))
        top += image.height
    canvas.thumbnail((_MAX_HEIGHT, _MAX_HEIGHT))
    return canvas


def _trim_margins(image: Image.Image) -> Image.Image:
    image = image.convert("RGB")
    return ImageOps.expand(image.crop(ImageChops.invert(image).getbbox()), _BORDER_WIDTH, "white")


def _extract_rows(page: Page, region: BoundingBox) -> list[str]:
    """Return the rows of text in `region`, with "|" between cells. Rotated text comes first."""
    rows = group_into_rows(line for line in page.lines if region.contains_centre_of(line.box))
    rotated = [text for text, box in page.rotated_text if region.contains_centre_of(box)]
    horizontal = [[_TIGHT_CELLS.sub(r"\1 | ", cell.text) for cell in row] for row in rows]
    return [
        " | ".join(filter(None, map(normalize_text, cells))) for cells in [rotated, *horizontal]
    ]
