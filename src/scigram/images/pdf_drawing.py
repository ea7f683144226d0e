"""Extraction of the vector drawing in a region of a PDF page."""

from collections.abc import Callable, Iterator
from ctypes import c_float, c_int, c_uint
from itertools import islice

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from scigram.images.bounding_box import BoundingBox
from scigram.images.drawing import Polyline, VectorDrawing
from scigram.images.pdf_text import extract_texts

MAX_SEGMENT_COUNT = 20_000  # more indicate artwork, whose paths are not extracted
MAX_FORM_DEPTH = 15
_T = np.linspace(0, 1, 9)[1:, None]
_BEZIER_BASIS = np.hstack([(1 - _T) ** 3, 3 * _T * (1 - _T) ** 2, 3 * _T**2 * (1 - _T), _T**3])


def build_page_transform(page: pdfium.PdfPage) -> pdfium.PdfMatrix:
    """Return the transform from PDF coordinates to those with the origin at the top left."""
    rotation = pdfium.PdfMatrix().rotate(page.get_rotation()).scale(1, -1)
    left, top, _, _ = rotation.on_rect(*page.get_bbox())
    return rotation.translate(-left, -top)


def extract_drawing(page: pdfium.PdfPage, box: BoundingBox, size: tuple[int, int]) -> VectorDrawing:
    """Return the drawing in `box`, which is in points, for an image of `size` pixels."""
    transform = build_page_transform(page).translate(-box.left, -box.top)
    transform = transform.scale(size[0] / box.width, size[1] / box.height)
    bounds = BoundingBox(0, 0, *size)
    graphics = list(islice(_iterate_graphics(page, transform, bounds), MAX_SEGMENT_COUNT))
    paths = [(item, matrix) for item, matrix in graphics if item.type == raw.FPDF_PAGEOBJ_PATH]
    if sum(raw.FPDFPath_CountSegments(item) for item, _ in paths) >= MAX_SEGMENT_COUNT:
        paths = []
    return VectorDrawing(
        texts=tuple(extract_texts(page, transform, bounds)),
        polylines=tuple(polyline for path in paths for polyline in _generate_polylines(*path)),
        is_complete=len(paths) == len(graphics),
    )


def _iterate_graphics(
    page: pdfium.PdfPage,
    transform: pdfium.PdfMatrix,
    bounds: BoundingBox,
    form: pdfium.PdfObject | None = None,
    depth: int = 0,
) -> Iterator[tuple[pdfium.PdfObject, pdfium.PdfMatrix]]:
    """Yield each object in `bounds` that is not text, with its container's transform."""
    for item in page.get_objects(max_depth=1, form=form):
        is_text = item.type == raw.FPDF_PAGEOBJ_TEXT
        if is_text or not bounds.overlaps(BoundingBox(*transform.on_rect(*item.get_bounds()))):
            continue
        if item.type == raw.FPDF_PAGEOBJ_FORM and depth < MAX_FORM_DEPTH:
            form_transform = item.get_matrix().multiply(transform)
            yield from _iterate_graphics(page, form_transform, bounds, item, depth + 1)
        else:
            yield item, transform


def _generate_polylines(path: pdfium.PdfObject, transform: pdfium.PdfMatrix) -> Iterator[Polyline]:
    fill_mode, has_stroke = c_int(), c_int()
    raw.FPDFPath_GetDrawMode(path, fill_mode, has_stroke)
    is_filled = bool(fill_mode.value) and _is_visible(path, raw.FPDFPageObj_GetFillColor)
    is_stroked = bool(has_stroke.value) and _is_visible(path, raw.FPDFPageObj_GetStrokeColor)
    if not is_filled and not is_stroked:
        return
    for points in _flatten_subpaths(path, path.get_matrix().multiply(transform)):
        rounded = tuple((round(x, 1), round(y, 1)) for x, y in points)
        if len(set(rounded)) > 1:
            is_closed = (is_filled or rounded[0] == rounded[-1]) and len(set(rounded)) > 2
            yield Polyline(points=rounded, is_closed=is_closed)


def _is_visible(path: pdfium.PdfObject, get_color: Callable[..., int]) -> bool:
    """Return False if the colour that `get_color` reads is transparent or white."""
    red, green, blue, alpha = c_uint(), c_uint(), c_uint(), c_uint(255)
    get_color(path, red, green, blue, alpha)
    return alpha.value > 0 and min(red.value, green.value, blue.value) < 255


def _flatten_subpaths(
    path: pdfium.PdfObject, transform: pdfium.PdfMatrix
) -> list[list[tuple[float, float]]]:
    subpaths: list[list[tuple[float, float]]] = []
    controls: list[tuple[float, float]] = []
    x, y = c_float(), c_float()
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        point, kind = transform.on_point(x.value, y.value), raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_MOVETO or not subpaths:
            subpaths.append([point])
        elif kind == raw.FPDF_SEGMENT_LINETO:
            subpaths[-1].append(point)
        elif len(controls) < 2:
            controls.append(point)
        else:
            subpaths[-1] += (_BEZIER_BASIS @ [subpaths[-1][-1], *controls, point]).tolist()
            controls = []
        if raw.FPDFPathSegment_GetClose(segment):
            subpaths[-1].append(subpaths[-1][0])
    return subpaths
