"""Detection of a legend: aligned texts, each to the right of a swatch of its own colour."""

from collections.abc import Sequence

import cv2
import numpy as np

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Node
from scigram.scene_graphs.parsing.color_names import name_color
from scigram.scene_graphs.parsing.foreground import compute_contrast, crop_pixels

SWATCH_CONTRAST = 35
# In line heights.
MAX_GAP = 1.2  # between a swatch and its text
HEIGHT_RANGE = (0.35, 1.6)
MAX_WIDTH = 3
MAX_MISALIGNMENT = 0.2


def mark_legend_entries(nodes: Sequence[Node], pixels: np.ndarray, height: float) -> list[Node]:
    """Return `nodes`, with the role `series` and its swatch's colour for each legend entry."""
    candidates = [node for node in nodes if node.role == "label" and not node.shape_bbox]
    found = {node.id: _find_swatch(node.bbox, pixels, height) for node in candidates}
    swatches = {node_id: swatch for node_id, swatch in found.items() if swatch}
    updates = {}
    for node_id, (box, color) in swatches.items():
        has_sibling = any(
            _is_aligned(box, other, height) and np.abs(color - other_color).max() > SWATCH_CONTRAST
            for other, other_color in swatches.values()
        )
        if has_sibling:
            updates[node_id] = {"role": "series", "color": name_color(color), "shape_bbox": box}
    return [node.model_copy(update=updates.get(node.id)) for node in nodes]


def _is_aligned(first: BoundingBox, second: BoundingBox, height: float) -> bool:
    offset = min(abs(first.left - second.left), abs(first.top - second.top))
    size_difference = max(abs(first.width - second.width), abs(first.height - second.height))
    return max(offset, size_difference) <= MAX_MISALIGNMENT * height


def _find_swatch(
    text: BoundingBox, pixels: np.ndarray, height: float
) -> tuple[BoundingBox, np.ndarray] | None:
    """Return the box and colour of the small, solid shape to the left of `text`, or None."""
    y = round(text.centre[1])
    left = round(text.left - (MAX_GAP + MAX_WIDTH) * height)
    window = BoundingBox(left, y - round(height), int(text.left), y + round(height))
    patch = crop_pixels(pixels, window)
    foreground = compute_contrast(patch, np.median(patch[:, -2:], axis=(0, 1))) > SWATCH_CONTRAST
    _, components, stats, _ = cv2.connectedComponentsWithStats(foreground.view(np.uint8))
    columns = np.flatnonzero(foreground[round(height)])
    if not len(columns) or window.width - columns[-1] > MAX_GAP * height:
        return None
    x, y, width, rows, area = stats[components[round(height), columns[-1]]].tolist()
    has_size = HEIGHT_RANGE[0] <= rows / height <= HEIGHT_RANGE[1] and width >= 0.8 * rows
    if not has_size or x == 0 or area < 0.72 * width * rows:
        return None
    box = BoundingBox(x, y, x + width, y + rows)
    inner = patch[box.pad_pixels(-rows / 4).slices]
    if not inner.size or inner.std(axis=(0, 1)).max() > 12:
        return None
    return box.translate(window.left, window.top), np.median(inner, axis=(0, 1))
