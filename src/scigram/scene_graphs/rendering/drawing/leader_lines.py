"""Labels around an object, each joined to its part by a leader line."""

from typing import Any

import numpy as np
import shapely

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.rendering.context import RenderError
from scigram.scene_graphs.rendering.drawing.arrows import ArrowStyle, draw_arrow
from scigram.scene_graphs.rendering.drawing.canvas import Canvas
from scigram.scene_graphs.rendering.drawing.outlines import UNIT_CIRCLE, convert_polar
from scigram.scene_graphs.rendering.drawing.palettes import BLACK, WHITE, compute_luma
from scigram.scene_graphs.rendering.drawing.raster import Paint
from scigram.scene_graphs.rendering.drawing.text import Alignment, TextBlock

# The outward directions of the sides that take labels. No side means all around the object.
SIDES = {
    "columns": ((-1, 0), (1, 0)),
    "left": ((-1, 0),),
    "right": ((1, 0),),
    "rows": ((0, -1), (0, 1)),
    "around": (),
}
SHIFTS = np.array([0, *(sign * step for step in range(1, 11) for sign in (1, -1))]) * 0.6
LABEL_GAP = 0.25  # between a line's end and its label
LABEL_MARGINS = np.array([0.7, 0.12])  # or two labels side by side are read as one
ALIGNMENTS: tuple[Alignment, ...] = ("centre", "left", "right")  # by the sign of a direction's x


def draw_leader_labels(
    canvas: Canvas,
    labels: list[TextBlock],
    anchors: np.ndarray,
    clearances: np.ndarray,
    arrangement: str,
    fields: list[dict[str, Any]],
    has_halo: bool = False,
) -> None:
    """Draw `labels` around what `canvas` holds, as the nodes `n{index}` with `fields`.

    No line crosses another line or a label, or comes within `clearances` of another's anchor.
    With `has_halo`, the lines have a white border, so that they are visible on a photograph.
    """
    random, bounds = canvas.context.random, canvas.bounds
    padding, ending = random.uniform(0.6, 1.5), random.choice(("dot", "dot", "plain", "arrow"))
    has_elbow = arrangement != "around" and random.random() < 0.3
    points = shapely.points(anchors)
    occupied: list[shapely.Geometry] = []
    placements = {}
    for index in np.argsort(-np.hypot(*(anchors - bounds.centre).T), kind="stable").tolist():
        anchor, label = anchors[index], labels[index]
        starts, directions = _propose_starts(anchor, bounds.pad(padding), arrangement)
        half_size = np.array([label.width, label.height]) / 2
        ends = starts + directions * 0.8 * has_elbow
        centres = ends + directions * (half_size + LABEL_GAP)
        is_other = np.arange(len(anchors)) != index
        for start, end, centre, direction in zip(starts, ends, centres, directions, strict=True):
            route = np.array([end, start, anchor] if has_elbow else [start, anchor])
            line = shapely.linestrings(route)
            if shapely.dwithin(line, points[is_other], clearances[is_other]).any():
                continue
            extent = half_size + LABEL_MARGINS
            box = shapely.box(*centre - extent, *centre + extent)
            if not shapely.dwithin([[box], [line]], occupied, 0.3).any():
                placements[index] = route, tuple(centre), ALIGNMENTS[int(direction[0])]
                occupied += [box, line]
                break
        else:
            raise RenderError("line_overlap")
    for index, (route, centre, alignment) in sorted(placements.items()):
        _draw_leader_line(canvas, route, ending, has_halo)
        anchor = tuple(anchors[index].tolist())
        node_fields = {"alignment": alignment, "anchor": anchor, **fields[index]}
        canvas.draw_text(f"n{index}", labels[index], centre, **node_fields)


def _propose_starts(
    anchor: np.ndarray, bounds: BoundingBox, arrangement: str
) -> tuple[np.ndarray, np.ndarray]:
    """Return points on `bounds`, the nearest to `anchor` first, and their outward directions."""
    half_size = np.array([bounds.width, bounds.height]) / 2
    if sides := SIDES[arrangement]:
        directions = np.repeat(sides, len(SHIFTS), axis=0).astype(float)
        along = anchor + np.tile(SHIFTS, len(sides))[:, None]
        starts = np.where(directions, bounds.centre + directions * half_size, along)
    else:
        directions = convert_polar(np.linspace(0, 2 * np.pi, 48, endpoint=False))
        # A superellipse, which is outside the corners of all but a rectangular object.
        radii = (directions**4).sum(axis=1, keepdims=True) ** -0.25
        starts = bounds.centre + directions * radii * half_size
        directions /= np.abs(directions).max(axis=1, keepdims=True)
    order = np.hypot(*(starts - anchor).T).argsort(kind="stable")
    return starts[order], directions[order]


def _draw_leader_line(canvas: Canvas, route: np.ndarray, ending: str, has_halo: bool) -> None:
    style = canvas.style
    width = max(style.line_width, 0.085)
    is_dark = compute_luma(style.background) < 0.5
    color = style.foreground
    if has_halo or is_dark:  # a white line also needs one, on a pale part
        canvas.draw_line(route, Paint(stroke=BLACK if is_dark else WHITE, width=width + 0.12))
    if ending == "arrow" and not has_halo:
        draw_arrow(canvas, route, ArrowStyle("filled", width, 0.6, 0.5, False, False), color)
        return
    canvas.draw_line(route, Paint(stroke=color, width=width))
    if ending == "dot" or has_halo:
        paint = Paint(color, WHITE if has_halo else None, 0.06)
        canvas.draw_polygon(UNIT_CIRCLE[::4] * 0.19 + route[-1], paint)
