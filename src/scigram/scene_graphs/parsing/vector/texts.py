"""Replacement of OCR lines by a drawing's own text."""

from collections.abc import Sequence

import numpy as np
from PIL.Image import Image

from scigram.images.bounding_box import BoundingBox
from scigram.images.drawing import VectorDrawing
from scigram.protocols.models import TextBox

MIN_CONTRAST = 30  # in a line's box; less indicates that the line is covered or clipped


def merge_lines(
    image: Image, ocr_lines: Sequence[TextBox], drawing: VectorDrawing
) -> list[TextBox]:
    """Return the visible texts of `drawing`, and the `ocr_lines` that overlap none of them."""
    pixels = np.asarray(image.convert("RGB"))
    texts = [text for text in dict.fromkeys(drawing.texts) if _is_visible(text, pixels)]
    cores = [_compute_core(text) for text in texts]
    others = [line for line in ocr_lines if not any(map(_compute_core(line).overlaps, cores))]
    return [*texts, *others]


def _compute_core(line: TextBox) -> BoundingBox:
    box = BoundingBox.from_object(line)
    return box.pad(-0.2 * min(box.width, box.height))


def _is_visible(line: TextBox, pixels: np.ndarray) -> bool:
    patch = pixels[BoundingBox.from_object(line).slices]
    return bool(patch.size and np.ptp(patch, axis=(0, 1)).max() >= MIN_CONTRAST)
