"""Detection of leader lines, which connect a label, and then its marker, to the drawing."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.parsing.foreground import TextRegion, shrink_ocr_box

# In line heights.
MAX_GAP = 0.7  # between the text and its leader
SEGMENT_LENGTH = 0.6  # the length of the leader line's end that is analysed
MAX_THICKNESS = 0.28


@dataclass(frozen=True)
class LeaderLine:
    """The end point of a leader line next to the text, with its direction, width and colour."""

    x: float
    y: float
    dx: float
    dy: float
    width: float
    colour: str

    def compute_point(self, length: float) -> tuple[float, float]:
        """Return the point at `length` pixels from the end point, along the line."""
        return self.x + length * self.dx, self.y + length * self.dy


def find_leader_lines(region: TextRegion, other_texts: Sequence[BoundingBox]) -> list[LeaderLine]:
    """Return the thin lines that start nearer to this text than to `other_texts` and lead away."""
    foreground = region.foreground.copy()
    for other in other_texts:
        foreground[region.get_slices(shrink_ocr_box(other))] = False
    zone = region.text.pad_pixels((MAX_GAP + SEGMENT_LENGTH) * region.line_height)
    component_count, components = cv2.connectedComponents(
        foreground[region.get_slices(zone)].astype(np.uint8)
    )
    strokes = (
        np.argwhere(components == component)[:, ::-1] + zone[:2]
        for component in range(1, component_count)
    )
    leaders = (_fit_leader_line(points, region) for points in strokes)
    return [
        leader for leader in leaders if leader and _is_nearest(leader, region.text, other_texts)
    ]


def _fit_leader_line(points: np.ndarray, region: TextRegion) -> LeaderLine | None:
    """Return the leader line that the component's `points` form, or None."""
    text, height = region.text, region.line_height
    gaps = np.hypot(*(points - points.clip(text[:2], np.subtract(text[2:], 1))).T)
    if gaps.min() > MAX_GAP * height:
        return None
    # Among the pixels nearest to the text, the tip is the farthest from the stroke's centroid.
    near = points[gaps <= gaps.min() + 0.5]
    tip = near[np.hypot(*(near - points.mean(axis=0)).T).argmax()]
    distances = np.hypot(*(points - tip).T)
    segment = points[distances <= SEGMENT_LENGTH * height]
    if distances.max() < SEGMENT_LENGTH * height or not _is_line_end(segment - tip, height):
        return None
    leader = _measure_segment(segment, tip, region)
    # An underline or a frame runs along the text instead.
    return (
        leader
        if text.compute_distance(*leader.compute_point(height)) > gaps.min() + 0.35 * height
        else None
    )


def _measure_segment(segment: np.ndarray, tip: np.ndarray, region: TextRegion) -> LeaderLine:
    distances = np.hypot(*(segment - tip).T)
    start, end = (
        segment[distances <= distances.max() / 3].mean(0),
        segment[distances > distances.max() / 2].mean(0),
    )
    direction = end - start
    direction[np.abs(direction) < 0.1 * np.abs(direction).max()] = (
        0  # snap to horizontal or vertical
    )
    direction /= np.hypot(*direction)
    x, y = (start - direction * distances.max() / 6 + 0.5).round(1).tolist()
    # Use the near half, since the far half may overlap the drawing.
    columns, rows = (segment[distances <= distances.max() / 2] - region.window[:2]).T
    strength = region.contrast[rows, columns]
    width = strength.sum() / strength.max() / (distances.max() / 2 + 0.5)
    colour = region.pixels[rows, columns][strength.argmax()].tobytes().hex()
    return LeaderLine(
        x, y, float(direction[0]), float(direction[1]), round(float(width), 1), f"#{colour}"
    )


def _is_line_end(segment: np.ndarray, height: float) -> bool:
    """Return True if `segment` is thin and on one side of its tip, where two lines may fork."""
    mask = np.zeros(np.ptp(segment, axis=0) + 3, np.uint8)
    mask[tuple((segment - segment.min(axis=0) + 1).T)] = 1
    thickness = 2 * cv2.distanceTransform(mask, cv2.DIST_L2, 3).max() - 1
    length = np.hypot(*segment.T)
    far = length > length.max() / 2
    agreement = np.hypot(*(segment[far] / length[far, None]).mean(axis=0))
    return bool(thickness <= max(MAX_THICKNESS * height, 3) and agreement > 0.8)


def _is_nearest(leader: LeaderLine, text: BoundingBox, others: Sequence[BoundingBox]) -> bool:
    gap = text.compute_distance(leader.x, leader.y)
    return all(
        shrink_ocr_box(other).compute_distance(leader.x, leader.y) >= gap for other in others
    )
