"""Lines and arrows along a polyline."""

from typing import NamedTuple

import numpy as np

from scigram.scene_graphs.rendering.context import RenderContext
from scigram.scene_graphs.rendering.drawing.canvas import Canvas
from scigram.scene_graphs.rendering.drawing.palettes import Rgb
from scigram.scene_graphs.rendering.drawing.raster import Paint
from scigram.scene_graphs.rendering.drawing.style import Style

# The corners of a head, as fractions of its length behind the tip and of its half width.
HEADS = {
    "filled": ((1, 1), (0, 0), (1, -1)),
    "open": ((1, 1), (0, 0), (1, -1)),
    "hollow": ((1, 1), (0, 0), (1, -1)),
    "notched": ((1, 1), (0, 0), (1, -1), (0.7, 0)),
    "swept": ((1, 1), (0.55, 0.35), (0, 0), (0.55, -0.35), (1, -1), (0.85, 0)),
}
SHAFT_INSETS = {"open": 0.05, "hollow": 1.0}  # behind the tip, as a fraction of the head
COMMON_KINDS = ("filled", "filled", "filled", "notched", "open", "open", "block", "block")
TRAINING_KINDS = (*COMMON_KINDS, "notched", "tapered", "hollow")
HELD_OUT_KINDS = (*COMMON_KINDS, "swept", "swept", "swept")


class ArrowStyle(NamedTuple):
    kind: str  # a key of HEADS, or "block" or "tapered" for an arrow that is one polygon
    width: float  # of the shaft
    head_length: float
    head_width: float
    is_dashed: bool
    is_outlined: bool  # a block arrow has an outline in the foreground colour

    @property
    def is_block(self) -> bool:
        return self.kind not in HEADS

    @property
    def min_length(self) -> float:
        """Of the whole arrow. A short, thick shaft looks like a second head."""
        return self.head_length + max(0.6, 2 * self.width)


def choose_arrow_style(style: Style, context: RenderContext, is_thin: bool = False) -> ArrowStyle:
    """Return a random style. If `is_thin`, it is never a block arrow."""
    random = context.random
    kinds = HELD_OUT_KINDS if context.held_out_style else TRAINING_KINDS
    kind = random.choice([kind for kind in kinds if kind in HEADS or not is_thin])
    scale = random.uniform(1.1, 1.6) if style.is_easy else 1.0
    if kind not in HEADS:
        width = random.uniform(0.35, 0.7) * scale
        head_width = width + random.uniform(0.7, 0.95) * scale
        head_length = head_width * random.uniform(0.7, 0.9)
        return ArrowStyle(kind, width, head_length, head_width, False, random.random() < 0.5)
    width = random.triangular(0.08, 0.2 if kind in SHAFT_INSETS else 0.3, 0.1) * scale
    head_length = random.uniform(0.65, 0.95) * scale + 1.2 * width
    head_width = head_length * random.uniform(0.75, 1.05)
    return ArrowStyle(kind, width, head_length, head_width, random.random() < 0.1, False)


def draw_arrow(
    canvas: Canvas, points: np.ndarray, arrow: ArrowStyle, color: Rgb, directed: bool = True
) -> None:
    """Draw a line along `points`. If `directed`, the tip of its head is the last point."""
    paint = Paint(stroke=color, width=arrow.width, is_dashed=arrow.is_dashed)
    if not directed:
        canvas.draw_line(points, paint._replace(width=min(arrow.width, 0.25)))
        return
    shaft, tip = _shorten_polyline(points, arrow.head_length), points[-1]
    backward = shaft[-1] - tip
    sideward = np.array([backward[1], -backward[0]]) / np.hypot(*backward) * arrow.head_width / 2
    head = tip + np.array(HEADS.get(arrow.kind, HEADS["filled"])) @ np.array([backward, sideward])
    if arrow.is_block:
        stroke = canvas.style.foreground if arrow.is_outlined else None
        canvas.draw_polygon(_build_block_arrow(shaft, head, arrow), Paint(color, stroke, 0.06))
        return
    shaft_end = tip + backward * SHAFT_INSETS.get(arrow.kind, 0.6)
    canvas.draw_line(np.vstack([shaft, shaft_end]), paint)
    if arrow.kind == "open":
        canvas.draw_line(head, Paint(stroke=color, width=max(arrow.width, 0.11)))
    elif arrow.kind == "hollow":
        canvas.draw_polygon(head, Paint(canvas.style.background, color, max(arrow.width, 0.1)))
    else:
        canvas.draw_polygon(head, Paint(color))


def compute_distances(points: np.ndarray) -> np.ndarray:
    """Return the distance of each of `points` from the first, along the polyline."""
    return np.concatenate([[0], np.hypot(*(points[1:] - points[:-1]).T).cumsum()])


def _shorten_polyline(points: np.ndarray, length: float) -> np.ndarray:
    """Return `points` without the last `length` of the polyline."""
    distances = compute_distances(points)
    end = max(distances[-1] - length, 0.01)
    end_point = [np.interp(end, distances, points[:, axis]) for axis in (0, 1)]
    return np.vstack([points[distances < end - 0.005], end_point])


def _build_block_arrow(shaft: np.ndarray, head: np.ndarray, arrow: ArrowStyle) -> np.ndarray:
    tangents = np.gradient(shaft, axis=0)
    tangents[-1] = head[1] - shaft[-1]
    normals = tangents[:, ::-1] * (-1, 1) / np.hypot(*tangents.T)[:, None] * arrow.width / 2
    if arrow.kind == "tapered":
        distances = compute_distances(shaft)
        normals *= (0.25 + 0.75 * distances / distances[-1])[:, None]
    return np.vstack([shaft + normals, head, (shaft - normals)[::-1]])
