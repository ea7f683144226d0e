"""Extraction of the lines of text in a PDF drawing, at any angle."""

import re
from collections.abc import Iterator
from ctypes import c_double
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from scigram.images.bounding_box import BoundingBox, compute_enclosing_box
from scigram.images.drawing import ExactText

CROP_MARGIN = 40  # pixels around the image, in which a character shows that its line is cropped
# In font sizes.
MAX_CHARACTER_GAP = 0.7
MIN_WORD_GAP = 0.17  # pdfium omits some spaces
MAX_BASELINE_SHIFT = 0.6
MIN_SUPERSCRIPT_SHIFT = 0.2
_SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_LIGATURE = re.compile("[ﬀ-ﬆ]")


class _Character(NamedTuple):
    text: str  # with the space that precedes it
    box: BoundingBox
    origin: np.ndarray
    up: np.ndarray  # the unit vector that is perpendicular to its baseline
    size: float

    def is_within(self, gap: float, other: _Character) -> bool:
        return self.box.pad(gap * max(self.size, other.size)).overlaps(other.box)

    def measure_shift(self, other: _Character) -> float:
        """Return the height of the baseline of `other` above this one's, in font sizes."""
        return float((other.origin - self.origin) @ self.up) / max(self.size, other.size)


def extract_texts(
    page: pdfium.PdfPage, transform: pdfium.PdfMatrix, bounds: BoundingBox
) -> Iterator[ExactText]:
    """Yield the lines that `transform` maps wholly into `bounds` and that have Unicode values."""
    lines: list[list[_Character]] = []
    for character in _generate_characters(page, transform, bounds.pad(CROP_MARGIN)):
        if not lines or not _is_continuation(lines[-1][-1], character):
            lines.append([character])
        elif lines[-1][-1].is_within(MIN_WORD_GAP, character):
            lines[-1].append(character)
        else:
            lines[-1].append(character._replace(text=f" {character.text.strip()}"))
    for line in lines:
        text = _join_characters(line)
        left, top, right, bottom = compute_enclosing_box(character.box for character in line)
        box = max(left, 0), max(top, 0), min(right, bounds.right), min(bottom, bounds.bottom)
        if text.isprintable() and all(bounds.contains_centre_of(c.box) for c in line):
            yield ExactText(text, 1.0, *map(round, box))


def _generate_characters(
    page: pdfium.PdfPage, transform: pdfium.PdfMatrix, bounds: BoundingBox
) -> Iterator[_Character]:
    text_page, matrix, prefix = page.get_textpage(), raw.FS_MATRIX(), ""
    x, y = c_double(), c_double()
    for index in range(text_page.count_chars()):
        code = raw.FPDFText_GetUnicode(text_page, index)
        text = "-" if code in (2, 0xAD, 0xFFFE) else chr(code)  # pdfium's line-end hyphens
        if text.isspace():
            prefix = "" if text in "\r\n" else " "  # pdfium inserts a line break at a subscript
            continue
        text, prefix = prefix + text, ""
        box = BoundingBox(*transform.on_rect(*text_page.get_charbox(index, loose=True)))
        if not bounds.contains_centre_of(box):
            continue
        mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(text_page, index))
        raw.FPDFText_GetMatrix(text_page, index, matrix)
        raw.FPDFText_GetCharOrigin(text_page, index, x, y)
        combined = pdfium.PdfMatrix.from_raw(matrix).multiply(transform)
        up = np.array([combined.c, combined.d]) * raw.FPDFText_GetFontSize(text_page, index)
        size = float(np.hypot(*up))
        if size and mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE:  # invisible in a scan's OCR layer
            is_mapped = not raw.FPDFText_HasUnicodeMapError(text_page, index)
            origin = np.array(transform.on_point(x.value, y.value))
            yield _Character(text if is_mapped else "\0", box, origin, up / size, size)


def _is_continuation(previous: _Character, character: _Character) -> bool:
    is_near = previous.is_within(MAX_CHARACTER_GAP, character)
    is_parallel = float(previous.up @ character.up) > 0.98
    return is_near and is_parallel and abs(previous.measure_shift(character)) < MAX_BASELINE_SHIFT


def _join_characters(line: list[_Character]) -> str:
    """Return the text of `line`, with its ligatures expanded and its raised digits marked."""
    largest = max(line, key=lambda character: character.size)
    texts = (
        character.text.translate(_SUPERSCRIPTS)
        if largest.measure_shift(character) > MIN_SUPERSCRIPT_SHIFT
        else character.text
        for character in line
    )
    return _LIGATURE.sub(lambda match: normalize("NFKC", match[0]), "".join(texts)).strip()
