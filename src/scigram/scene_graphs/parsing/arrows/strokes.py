"""The connected strokes of a figure, each with a pruned skeleton."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.parsing.arrows.canvas import NO_NODE, Canvas
from scigram.scene_graphs.parsing.arrows.dashes import connect_dashes
from scigram.scene_graphs.parsing.arrows.skeleton import (
    Pixel,
    Segment,
    index_by_vertex,
    join_segments,
    measure_angle,
    split_segment,
    trace_skeleton,
)

# A stroke with more segments or holes, or with fewer of its ends near a node, is a drawing.
MAX_SEGMENT_COUNT = 120
MAX_HOLE_COUNT = 15
MIN_ATTACHED_FRACTION = 0.6
# In line heights.
MIN_STROKE_SIZE = 0.55
MAX_STROKE_RADIUS = 1.3
MAX_SPUR_LENGTH = 1.2
MAX_HOLE_AREA = 0.3  # of a hollow arrowhead
CONTACT_DISTANCE = 0.12
MAX_NODE_GAP = 1.6


@dataclass(frozen=True)
class Stroke:
    """A connected component. Its arrays and points are relative to `origin` in the canvas."""

    origin: Pixel
    mask: np.ndarray
    radii: np.ndarray  # each pixel's distance from the background
    gaps: np.ndarray  # each pixel's distance from the nearest node
    segments: list[Segment]  # empty for a drawing
    line_height: float

    def touches_node(self, vertex: Pixel) -> bool:
        x, y = vertex
        return bool(self.gaps[y, x] <= self.radii[y, x] + 1 + CONTACT_DISTANCE * self.line_height)


def generate_strokes(canvas: Canvas) -> Iterator[Stroke]:
    """Yield the strokes of `canvas` that are large enough to be lines."""
    height = canvas.line_height
    mask = _fill_holes(connect_dashes(canvas), MAX_HOLE_AREA * height**2)
    gaps = cv2.distanceTransform((canvas.owners == NO_NODE).view(np.uint8), cv2.DIST_L2, 3)
    _, components, stats, _ = cv2.connectedComponentsWithStats(mask)
    for label, (left, top, width, rows, _) in enumerate(stats[1:].tolist(), 1):
        window = BoundingBox(left, top, left + width, top + rows).slices
        own = components[window] == label
        if max(width, rows) < MIN_STROKE_SIZE * height or gaps[window][own].max() < 0.2 * height:
            continue
        if _is_frame(own, mask.shape, int(height)):
            continue
        own, own_gaps = np.pad(own, 1), np.pad(gaps[window], 1, mode="edge")
        radii = cv2.distanceTransform(own.view(np.uint8), cv2.DIST_L2, 5)
        stroke = Stroke((left - 1, top - 1), own, radii, own_gaps, [], height)
        stroke.segments.extend(_trace_lines(stroke))
        yield stroke


def _trace_lines(stroke: Stroke) -> list[Segment]:
    """Return the simplified skeleton of `stroke`, or nothing if it is a drawing."""
    max_gap = MAX_NODE_GAP * stroke.line_height
    hole_count = cv2.connectedComponents((~stroke.mask).view(np.uint8), connectivity=4)[0] - 2
    is_thick = stroke.radii.max() > MAX_STROKE_RADIUS * stroke.line_height
    if is_thick or hole_count > MAX_HOLE_COUNT or stroke.gaps[stroke.mask].min() > max_gap:
        return []
    segments = trace_skeleton(stroke.mask)
    if len(segments) > MAX_SEGMENT_COUNT:
        return []
    segments = _simplify_skeleton(segments, stroke)
    ends = [(y, x) for (x, y), incident in index_by_vertex(segments).items() if len(incident) == 1]
    attached_count = sum(stroke.gaps[end] <= max_gap + stroke.radii[end] for end in ends)
    return segments if attached_count >= MIN_ATTACHED_FRACTION * len(ends) else []


def _is_frame(mask: np.ndarray, canvas_shape: tuple[int, ...], margin: int) -> bool:
    """Return True if the component `mask` is a border around the whole figure."""
    spans_canvas = (np.divide(mask.shape, canvas_shape) > 0.85).all()
    is_closed = mask[:margin].any(axis=0).mean() + mask[-margin:].any(axis=0).mean() > 1.9
    return bool(spans_canvas and is_closed and not mask[margin:-margin, margin:-margin].any())


def _fill_holes(mask: np.ndarray, max_area: float) -> np.ndarray:
    _, holes, stats, _ = cv2.connectedComponentsWithStats(1 - mask, connectivity=4)
    is_filled = stats[:, cv2.CC_STAT_AREA] <= max_area
    is_filled[0] = True
    return is_filled[np.asarray(holes, np.int32)].view(np.uint8)


def _simplify_skeleton(segments: list[Segment], stroke: Stroke) -> list[Segment]:
    """Return `segments` without the spurs of arrowheads, and split where lines meet at a node."""
    for _ in range(2):
        incident = index_by_vertex(segments)
        pruned = [segment for segment in segments if not _is_spur(segment, incident, stroke)]
        segments = join_segments(pruned or segments)
    return [part for s in segments for part in split_segment(s, _find_corners_at_nodes(s, stroke))]


def _is_spur(segment: Segment, incident: dict[Pixel, list[Segment]], stroke: Stroke) -> bool:
    """Return True for a short dead end that does not continue a line."""
    tip, base = sorted((segment.start, segment.end), key=lambda vertex: len(incident[vertex]))
    max_length = max(MAX_SPUR_LENGTH * stroke.line_height, 2 * stroke.radii[base[::-1]])
    if len(incident[tip]) > 1 or len(incident[base]) == 1 or segment.length > max_length:
        return False
    direction, reach = np.subtract(tip, base), int(0.6 * stroke.line_height)
    lines = [
        other
        for other in incident[base]
        if other.length > max_length or len(incident[other.get_other_end(base)]) > 1
    ] or [max(incident[base], key=lambda other: other.length)]  # the shaft of a short arrow
    if segment in lines:
        return False
    turns = [measure_angle(base - s.orient_from(base)[:reach][-1], direction) for s in lines]
    if stroke.touches_node(tip) and not stroke.touches_node(base):
        return min(turns) > 100
    return min(turns) > 30 or segment.length < 4


def _find_corners_at_nodes(segment: Segment, stroke: Stroke) -> list[int]:
    """Return the index of each sharp turn next to a node, where two lines end at one point."""
    points, reach = segment.points, int(0.7 * stroke.line_height)
    if len(points) <= 2 * reach:
        return []
    before, after = points[reach:-reach] - points[: -2 * reach], points[2 * reach :]
    after = after - points[reach:-reach]
    cosines = (before * after).sum(axis=1) / (np.hypot(*before.T) * np.hypot(*after.T) + 1e-6)
    gaps = stroke.gaps[points[reach:-reach, 1], points[reach:-reach, 0]]
    is_corner = (cosines < 0.5) & (gaps < 0.6 * stroke.line_height)
    runs = np.flatnonzero(np.diff(np.pad(is_corner, 1))).reshape(-1, 2)
    return [reach + int(start + cosines[start:end].argmin()) for start, end in runs]
