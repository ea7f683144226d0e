"""Small drawn objects of one nameable colour: geometric figures, and forms like organs."""

from math import tau
from random import Random

import numpy as np

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Point, Shape
from scigram.scene_graphs.rendering.drawing import outlines
from scigram.scene_graphs.rendering.drawing.canvas import Canvas
from scigram.scene_graphs.rendering.drawing.outlines import ANGLES, UNIT_CIRCLE
from scigram.scene_graphs.rendering.drawing.palettes import Rgb
from scigram.scene_graphs.rendering.drawing.raster import Paint

COSINES, SINES = UNIT_CIRCLE.T
# Each outline lies within the unit circle, and contains the origin.
GEOMETRIC_OUTLINES: dict[Shape, np.ndarray] = {
    "circle": UNIT_CIRCLE * 0.85,
    "oval": outlines.build_oval(2, 1.15),
    "rectangle": outlines.build_rectangle(1.7, 1.05),
    "diamond": outlines.build_regular_polygon(4, 1) * (0.75, 1),
    "hexagon": outlines.build_regular_polygon(6, 0.95),
    "triangle": outlines.build_regular_polygon(3, 1),
    "star": outlines.build_star(5, 1),
}
ORGANIC_OUTLINES = {
    "bean": np.column_stack([COSINES * 0.95, 0.45 * SINES + 0.3 * COSINES**2 - 0.08]),
    "leaf": np.column_stack([COSINES, 0.5 * SINES * np.abs(SINES)]),
    "drop": np.column_stack([COSINES, 0.75 * SINES * np.sin(ANGLES / 2)]),
    "cloud": outlines.convert_polar(ANGLES, 0.78 + 0.22 * np.abs(np.sin(4 * ANGLES))) * (1, 0.75),
    "rod": outlines.build_rectangle(2, 0.75, 1),
    "worm": np.column_stack([COSINES * 0.95, 0.28 * SINES + 0.22 * np.sin(4.5 * COSINES)]),
    "lobes": outlines.convert_polar(ANGLES, 0.75 + 0.25 * np.cos(3 * ANGLES)),
}
ORGANIC_KINDS = (*ORGANIC_OUTLINES, "cell", "blob")
GEOMETRIC_KINDS = tuple(GEOMETRIC_OUTLINES)


def draw_illustration(
    canvas: Canvas, kind: str, centre: Point, radius: float, color: Rgb
) -> tuple[Shape | None, BoundingBox]:
    """Draw an object within `radius` of `centre`, and return the name of its shape and its box."""
    random = canvas.context.random
    for shape, outline in GEOMETRIC_OUTLINES.items():
        if shape == kind:
            points = outline * radius + centre
            canvas.draw_polygon(points, canvas.create_paint(color))
            return shape, outlines.compute_bounds(points)
    outline = ORGANIC_OUTLINES.get(kind, outlines.build_blob(2, 1.8, random, 0.2))
    angle = random.uniform(-0.4, 0.4) if kind == "cloud" else random.uniform(0, tau)
    points = outlines.rotate_points(outline, angle) * radius + centre
    paint = canvas.create_paint(color, is_shaded=kind != "worm")
    canvas.draw_polygon(points, paint)
    for line in _build_details(kind, random):
        line = outlines.rotate_points(line, angle) * radius + centre
        canvas.draw_line(line, Paint(stroke=paint.stroke, width=0.05))
    return None, outlines.compute_bounds(points)


def _build_details(kind: str, random: Random) -> list[np.ndarray]:
    """Return the lines inside an organic outline: veins, folds or vesicles."""
    ring = np.vstack([UNIT_CIRCLE[::4], UNIT_CIRCLE[:1]])
    if kind == "leaf":
        veins = [[(x + 0.25, 0.25), (x, 0), (x + 0.25, -0.25)] for x in (-0.5, -0.2, 0.1)]
        return [np.array(line) for line in [[(-1, 0), (0.8, 0)], *veins]]
    if kind in ("bean", "rod"):
        x = np.linspace(-0.7, 0.7, 40)
        bend = 0.3 * x**2 - 0.08 if kind == "bean" else 0
        return [np.column_stack([x, 0.2 * np.sin(random.uniform(12, 18) * x) + bend])]
    if kind == "cell":
        centres = outlines.build_regular_polygon(random.randint(3, 6), 0.42)
        return [ring * 0.22, *(ring * 0.07 + centre for centre in centres)]
    return []
