"""Assignment of text blocks to the shapes that are drawn for them."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from scigram.images.drawing import VectorDrawing
from scigram.scene_graphs.parsing.blocks import TextBlock, merge_blocks
from scigram.scene_graphs.parsing.shapes import Enclosure, find_enclosures
from scigram.scene_graphs.parsing.vector.enclosures import find_exact_enclosures

MAX_LINE_GAP = 0.8  # line heights between two blocks that are one text in a shape


def assign_shapes(
    blocks: Sequence[TextBlock], erased: np.ndarray, drawing: VectorDrawing | None = None
) -> tuple[list[TextBlock], list[Enclosure | None]]:
    """Return `blocks` with those in one shape merged, and each one's shape."""
    texts = [block.bbox for block in blocks]
    enclosures = find_enclosures(erased, texts)
    if drawing:
        exact_enclosures = find_exact_enclosures(drawing, erased, texts)
        enclosures = list(map(_select_enclosure, exact_enclosures, enclosures, strict=True))
    merged: list[TextBlock] = []
    shapes: list[Enclosure | None] = []
    for block, enclosure in zip(blocks, enclosures, strict=True):
        if any(shape and shape.contains_centre_of(block.bbox) for shape in shapes):
            continue
        members = [b for b in blocks if enclosure and enclosure.contains_centre_of(b.bbox)]
        if enclosure and members and _is_one_text(members, enclosure):
            merged.append(merge_blocks(members))
            shapes.append(enclosure)
        else:
            merged.append(block)
            shapes.append(None)
    return merged, shapes


def _select_enclosure(exact: Enclosure | None, traced: Enclosure | None) -> Enclosure | None:
    """Return `exact`, unless `traced` is a smaller shape inside it, such as a table's cell."""
    is_nested = exact and traced and cv2.contourArea(traced.hull) < cv2.contourArea(exact.hull) / 2
    return traced if is_nested or not exact else exact


def _is_one_text(members: Sequence[TextBlock], enclosure: Enclosure) -> bool:
    """Return True if `members` are consecutive lines, for which `enclosure` is drawn."""
    whole = merge_blocks(members)
    gaps = [lower.bbox.top - upper.bbox.bottom for upper, lower in pairwise(members)]
    is_paragraph = all(-0.4 < gap / whole.line_height < MAX_LINE_GAP for gap in gaps)
    return is_paragraph and enclosure.is_centred_on(whole.bbox, whole.line_height)
