"""Placement of letter markers. Their size and position must not reveal a label's length."""

from collections.abc import Iterator, Sequence

import numpy as np

from scigram.images.bounding_box import BoundingBox
from scigram.pipelines.synthesis.labels.layout import DiagramLayout
from scigram.scene_graphs.parsing.leader_lines import LeaderLine

MIN_SIDE = 16  # pixels
# In median line heights of the diagram.
MARKER_SIDE = 1.1
MAX_SHIFT = 6
CLEARANCE = 0.4
MAX_LABEL_DISTANCE = 1.5  # between a label without a leader line and the drawing


def generate_markers_at_leader(leader: LeaderLine, layout: DiagramLayout) -> Iterator[BoundingBox]:
    """Yield markers inside the image that touch the leader's end: collinear first, then offset."""
    side = _compute_marker_side(layout)
    back = -np.array([leader.dx, leader.dy]) / max(abs(leader.dx), abs(leader.dy))
    for step in ((0, 0), (0, 0.7), (0, -0.7), (0.7, 0), (-0.7, 0)):
        direction = np.clip(back + step, -1, 1)
        x, y = (leader.x, leader.y) + direction * side / 2
        marker = BoundingBox.from_centre(x, y, side).translate_into(
            BoundingBox.from_array(layout.pixels)
        )
        if (
            np.abs(direction).max() == 1
            and marker.pad_pixels(-side / 4).compute_distance(leader.x, leader.y) > 0
        ):
            yield marker


def place_marker_near_drawing(
    inpaint_box: BoundingBox, layout: DiagramLayout
) -> BoundingBox | None:
    """Return a marker at the label's centre or at its end nearest to the drawing, or None."""
    max_distance, side = MAX_LABEL_DISTANCE * layout.line_height, _compute_marker_side(layout)
    window = inpaint_box.pad_pixels(max_distance).slices
    edge_points = np.argwhere(layout.edges[window])[:, ::-1] + (window[1].start, window[0].start)
    edge_points = edge_points[
        ((edge_points < inpaint_box[:2]) | (edge_points >= inpaint_box[2:])).any(axis=1)
    ]  # exclude the label's glyphs
    if not len(edge_points):
        return None
    x, y = inpaint_box.centre

    def compute_distance(candidate_x: float) -> float:
        penalty = 0 if candidate_x == x else CLEARANCE * layout.line_height
        return float(np.hypot(*(edge_points - (candidate_x, y)).T).min() + penalty)

    candidates = (x, min(inpaint_box.left + side / 2, x), max(inpaint_box.right - side / 2, x))
    return BoundingBox.from_centre(min(candidates, key=compute_distance), y, side).translate_into(
        BoundingBox.from_array(layout.pixels)
    )


def shift_marker_outward(
    marker: BoundingBox,
    leader: LeaderLine,
    inpaint_box: BoundingBox,
    layout: DiagramLayout,
    others: Sequence[BoundingBox],
) -> BoundingBox:
    """Return `marker` shifted across the blank space behind `leader`, which reveals the width."""
    direction = np.subtract(marker.centre, (leader.x, leader.y))
    direction /= np.hypot(*direction)
    if direction @ (leader.dx, leader.dy) < -0.98:  # collinear, apart from rounding
        direction = -np.array([leader.dx, leader.dy])
    edges = layout.edges.copy()
    edges[inpaint_box.slices] = False
    clearance, valid_positions = round(CLEARANCE * layout.line_height), [marker]
    for length in range(1, round(MAX_SHIFT * layout.line_height) + clearance):
        moved = marker.translate(*(direction * length).round().astype(int).tolist())
        # The first steps still touch the leader itself.
        overlaps_drawing = length > clearance and edges[moved.slices].any()
        is_outside_image = not BoundingBox.from_array(layout.pixels).contains(moved)
        if overlaps_drawing or is_outside_image or any(map(moved.overlaps, others)):
            break
        valid_positions.append(moved)
    return valid_positions[max(len(valid_positions) - 1 - clearance, 0)]


def _compute_marker_side(layout: DiagramLayout) -> int:
    return max(round(MARKER_SIDE * layout.line_height), MIN_SIDE)
