"""The labels that can be erased from a figure, and where other text fits in their position."""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Node, Point, SceneGraph
from scigram.scene_graphs.parsing.foreground import (
    FOREGROUND_CONTRAST,
    MAX_BACKGROUND_CONTRAST,
    TextRegion,
    compute_contrast,
    crop_pixels,
    extract_text_region,
    find_border_components,
)
from scigram.scene_graphs.parsing.leader_lines import find_leader_lines

MAX_STRAY_PIXELS = 2
# In line heights.
CLEARANCE = 0.2
MAX_ATTACHMENT_DISTANCE = 1.2
MAX_GAP_CHANGE = 0.45


@dataclass(frozen=True)
class LabelSlot:
    """The position and style of a label."""

    node: Node
    alpha: np.ndarray  # the opacity of its glyphs in `node.bbox`, from 0 to 1
    color: np.ndarray
    background: np.ndarray
    line_count: int
    attachments: tuple[Point, ...]  # the ends of its lines, or the nearest point of the drawing
    has_leader: bool

    @property
    def line_height(self) -> float:
        return self.node.bbox.height / self.line_count

    def find_placement(self, alpha: np.ndarray, erased: np.ndarray) -> BoundingBox | None:
        """Return the box in which the glyphs `alpha` can replace this label, or None.

        `erased` is the image without this label.
        """
        old, (height, width) = self.node.bbox, alpha.shape
        old_gaps = self._measure_gaps(self.alpha, old)
        candidates = []
        for x, y in product((0.5, 0, 1), repeat=2) if self.attachments else [(0.5, 0.5)]:
            box = BoundingBox(0, 0, width, height).translate(
                round(old.left + x * (old.width - width)),
                round(old.top + y * (old.height - height)),
            )
            changes = np.abs(self._measure_gaps(alpha, box) - old_gaps) / self.line_height
            if changes.max(initial=0) <= MAX_GAP_CHANGE:
                candidates.append((changes.sum() + 0.2 * (abs(x - 0.5) + abs(y - 0.5)), box))
        return next((box for _, box in sorted(candidates) if self.is_clear(box, erased)), None)

    def is_clear(self, box: BoundingBox, erased: np.ndarray) -> bool:
        """Return True if `box` and a margin around it have only this label's background."""
        if not (_get_enclosing_box(self.node) or BoundingBox.from_array(erased)).contains(box):
            return False
        padded = box.pad_pixels(CLEARANCE * self.line_height)
        contrast = compute_contrast(crop_pixels(erased, padded), self.background)
        is_foreground = contrast > 2 * MAX_BACKGROUND_CONTRAST
        # What was already this close to the label may touch the margin, but not the box.
        old_margin = self.node.bbox.pad_pixels(CLEARANCE * self.line_height + 1)
        stray_count = is_foreground[box.translate(-padded.left, -padded.top).slices].sum()
        is_foreground[old_margin.translate(-padded.left, -padded.top).slices] = False
        return bool(stray_count + is_foreground.sum() <= MAX_STRAY_PIXELS)

    def _measure_gaps(self, alpha: np.ndarray, box: BoundingBox) -> np.ndarray:
        points = np.argwhere(alpha >= alpha.max() / 2)[:, ::-1] + box[:2]
        return np.array([np.hypot(*(points - point).T).min() for point in self.attachments])


def extract_slot(pixels: np.ndarray, node: Node, graph: SceneGraph) -> LabelSlot | None:
    """Return the slot of `node`, or None if it is rotated or cannot be erased cleanly."""
    box = BoundingBox.from_object(node.bbox)
    patch = crop_pixels(pixels, box)
    is_rotated = len(node.text) > 2 and box.height > 2 * box.width
    if is_rotated or min(patch.shape[:2]) < 4:
        return None
    background = np.median(crop_pixels(pixels, box.pad(2)), axis=(0, 1))
    border = compute_contrast(crop_pixels(pixels, box.pad(2)), background)
    contrast = border[2:-2, 2:-2].copy()
    is_border = np.pad(np.zeros(contrast.shape, bool), 2, constant_values=True)
    if contrast.max() < 2 * FOREGROUND_CONTRAST:
        return None
    if np.percentile(border[is_border], 85) > MAX_BACKGROUND_CONTRAST:
        return None
    is_core = contrast >= np.percentile(contrast[contrast > FOREGROUND_CONTRAST], 80)
    alpha = ((contrast - 10.0) / (np.median(contrast[is_core]) - 10)).clip(0, 1)
    line_count = _count_lines(alpha)
    line_height = box.height / line_count
    character_width = box.width * line_count / len(node.text)
    drawing = find_border_components(border > FOREGROUND_CONTRAST)
    if character_width < 0.2 * line_height or drawing[3:-3, 3:-3].sum() > MAX_STRAY_PIXELS:
        return None
    alpha[cv2.dilate(drawing, np.ones((3, 3)))[2:-2, 2:-2] > 0] = 0
    if alpha.max() < 0.5:
        return None
    region = extract_text_region(pixels, box, 1.3 * line_height)
    others = [other.bbox for other in graph.nodes if other.id != node.id]
    tips = [(leader.x, leader.y) for leader in find_leader_lines(region, others)]
    attachments = (
        () if _get_enclosing_box(node) else tuple(tips or _find_nearest_foreground(region))
    )
    color = np.median(patch[is_core], axis=0)
    return LabelSlot(node, alpha, color, background, line_count, attachments, bool(tips))


def _get_enclosing_box(node: Node) -> BoundingBox | None:
    box = node.shape_bbox
    return box if box and box.contains_centre_of(node.bbox) else None


def _count_lines(alpha: np.ndarray) -> int:
    """Return the number of bands of dense rows."""
    density = (alpha > 0.4).sum(axis=1)
    is_dense = np.pad(density > 0.08 * density.max(), 1)
    heights = np.diff(np.flatnonzero(np.diff(is_dense)))[::2]
    return int((heights > 0.45 * heights.max()).sum())


def _find_nearest_foreground(region: TextRegion) -> list[Point]:
    zone = region.text.pad_pixels(MAX_ATTACHMENT_DISTANCE * region.line_height)
    points = region.find_foreground_points(zone)
    if not len(points):
        return []
    gaps = np.hypot(*(points - points.clip(region.text[:2], region.text[2:])).T)
    # Of a line that runs along the text, this is the point next to the text's centre.
    x, y = points[gaps <= gaps.min() + 1].mean(axis=0).tolist()
    return [(x, y)]
