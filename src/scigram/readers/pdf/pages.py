"""Extract a page's text lines and graphics, with their bounding boxes, through pdfium."""

import ctypes
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from scigram.images.bounding_box import BoundingBox, compute_enclosing_box
from scigram.images.pdf_drawing import build_page_transform
from scigram.readers.pdf.lines import Char, Line, build_lines, merge_surrogates


class Graphic(NamedTuple):
    box: BoundingBox
    is_image: bool


@dataclass(frozen=True)
class Page:
    box: BoundingBox
    lines: list[Line]
    graphics: list[Graphic]
    rotated_text: list[
        tuple[str, BoundingBox]
    ]  # text that is not horizontal: axis titles, stamps, watermarks


class _RotatedChar(NamedTuple):
    text: str
    box: BoundingBox
    rotation: int  # the multiple of 90 degrees clockwise that makes it nearest to horizontal


def read_page(document: pdfium.PdfDocument, index: int) -> Page:
    """Return the page at `index`. A sideways page is rotated upright in `document` itself."""
    page = document[index]
    horizontal, rotated = _extract_chars(page, build_page_transform(page))
    rotation_counts = Counter(char.rotation for char in rotated if char.rotation).most_common(1)
    if rotation_counts and rotation_counts[0][1] > sum(char.text != " " for char in horizontal):
        page.set_rotation((page.get_rotation() + rotation_counts[0][0]) % 360)
        horizontal, rotated = _extract_chars(page, build_page_transform(page))
    graphics = list(_iter_graphics(page, build_page_transform(page)))
    lines = build_lines(horizontal, index, [graphic.box for graphic in graphics])
    result = Page(
        BoundingBox(0, 0, *page.get_size()), lines, graphics, _group_rotated_chars(rotated)
    )
    page.close()
    return result


def _iter_graphics(
    page: pdfium.PdfPage, transform: pdfium.PdfMatrix, form: pdfium.PdfObject | None = None
) -> Iterator[Graphic]:
    """Yield the page's graphics. A form is one graphic, unless it wraps the page's content."""
    for item in page.get_objects(max_depth=1, form=form):
        if item.type == raw.FPDF_PAGEOBJ_TEXT:
            continue
        box = BoundingBox(*transform.on_rect(*item.get_bounds()))
        if item.type == raw.FPDF_PAGEOBJ_FORM and box.height > page.get_height() / 3:
            yield from _iter_graphics(page, item.get_matrix().multiply(transform), item)
        else:
            yield Graphic(box, item.type == raw.FPDF_PAGEOBJ_IMAGE)


def _extract_chars(
    page: pdfium.PdfPage, transform: pdfium.PdfMatrix
) -> tuple[list[Char], list[_RotatedChar]]:
    horizontal: list[Char] = []
    rotated: list[_RotatedChar] = []
    text_page = page.get_textpage()
    handle, rect, matrix = text_page.raw, raw.FS_RECTF(), raw.FS_MATRIX()
    font = ctypes.create_string_buffer(128)
    for index in range(text_page.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        text = "-" if code in (2, 0xAD, 0xFFFE) else chr(code)  # pdfium's line-end hyphens
        if text.isspace():
            horizontal.append(Char(" ", 0, 0, 0, 0, ""))
            if rotated and not rotated[-1].text.endswith(" "):
                rotated[-1] = rotated[-1]._replace(text=f"{rotated[-1].text} ")
            continue
        raw.FPDFText_GetMatrix(handle, index, matrix)
        dx, dy = (
            matrix.a * transform.a + matrix.b * transform.c,
            matrix.a * transform.b + matrix.b * transform.d,
        )
        raw.FPDFText_GetLooseCharBox(handle, index, rect)
        box = BoundingBox(*transform.on_rect(rect.left, rect.bottom, rect.right, rect.top))
        if abs(dy) > 0.2 * dx:
            rotation = round(math.degrees(math.atan2(-dy, dx)) / 90) * 90 % 360
            rotated.append(_RotatedChar(text, box, rotation))
            continue
        raw.FPDFText_GetFontInfo(handle, index, font, len(font), None)
        size = raw.FPDFText_GetFontSize(handle, index) * math.hypot(matrix.c, matrix.d)
        baseline = transform.on_point(matrix.e, matrix.f)[1]
        horizontal.append(
            Char(text, box.left, box.right, baseline, size, font.value.decode("latin-1"))
        )
    return horizontal, rotated


def _group_rotated_chars(chars: list[_RotatedChar]) -> list[tuple[str, BoundingBox]]:
    runs: list[list[_RotatedChar]] = []
    for char in chars:
        if not (runs and char.box.pad(char.box.width).overlaps(runs[-1][-1].box)):
            runs.append([])
        runs[-1].append(char)
    return [
        (
            merge_surrogates("".join(char.text for char in run)).strip(),
            compute_enclosing_box(char.box for char in run),
        )
        for run in runs
    ]
