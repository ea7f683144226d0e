"""Renders one object whose parts are labelled with leader lines."""

from itertools import cycle, islice
from math import pi, sqrt, tau
from random import Random
from typing import Any

import numpy as np
import shapely

from scigram.scene_graphs.rendering.context import Drawing, RenderContext, RenderError
from scigram.scene_graphs.rendering.drawing import outlines
from scigram.scene_graphs.rendering.drawing.canvas import Canvas
from scigram.scene_graphs.rendering.drawing.crops import choose_crop
from scigram.scene_graphs.rendering.drawing.decoration import decorate_canvas
from scigram.scene_graphs.rendering.drawing.illustrations import (
    GEOMETRIC_KINDS,
    ORGANIC_KINDS,
    draw_illustration,
)
from scigram.scene_graphs.rendering.drawing.leader_lines import draw_leader_labels
from scigram.scene_graphs.rendering.drawing.palettes import WHITE, Swatch, mix_colors
from scigram.scene_graphs.rendering.drawing.raster import Paint
from scigram.scene_graphs.rendering.drawing.style import choose_style, lay_out_labels
from scigram.scene_graphs.spec import DiagramSpec

GOLDEN_ANGLE = pi * (3 - sqrt(5))
ARRANGEMENTS = ("columns", "columns", "columns", "around", "around", "right", "left", "rows")


def render_parts(spec: DiagramSpec, context: RenderContext) -> Drawing:
    """Return the drawing of an object with one part for each of `spec.labels`."""
    random, style, count = context.random, choose_style(spec, context), len(spec.labels)
    canvas = Canvas(style, context)
    height = (6 + 2.6 * sqrt(count)) * random.uniform(1, 1.5) / (1 + context.attempt / 30)
    size = np.array([height * random.uniform(0.7, 1.25), height])
    anchors = _spread_anchors(count, random) * size / 2
    distances = np.hypot(*(anchors[:, None] - anchors).T) + np.eye(count) * size.min() / 2
    radii = np.minimum(0.47 * distances.min(axis=1), 0.15 * size.min())
    swatches = list(islice(cycle(style.swatches), count))
    crop = None
    if spec.images and random.random() < 0.4:
        crop = choose_crop(random.choice(spec.images), context, size[0] / size[1], 0.5)
    clearances = np.full(count, 0.7)
    if crop:
        canvas.draw_polygon(outlines.build_rectangle(*size), Paint(image=crop))
        fields: list[dict[str, Any]] = [{}] * count
        if random.random() < 0.6:
            fields = _draw_parts(canvas, anchors, np.minimum(radii, 1.4), swatches)
        arrangement = random.choice(("columns", "columns", "right", "rows"))
    elif count > 1 and random.random() < 0.3:
        fields = _draw_regions(canvas, anchors, size, swatches)
        arrangement = random.choice(ARRANGEMENTS)
    else:
        _draw_body(canvas, size)
        fields = _draw_parts(canvas, anchors, radii, swatches)
        arrangement, clearances = random.choice(ARRANGEMENTS), 0.85 * radii
    labels = lay_out_labels(spec, style)
    draw_leader_labels(canvas, labels, anchors, clearances, arrangement, fields, bool(crop))
    decorate_canvas(canvas, spec.title)
    return canvas.build_drawing("parts", complete=("labels",))


def _spread_anchors(count: int, random: Random) -> np.ndarray:
    """Return `count` well separated points within the unit circle, in random order."""
    steps = np.array(random.sample(range(count), count))
    angles = random.uniform(0, tau) + random.choice((-1, 1)) * GOLDEN_ANGLE * steps
    jitter = np.array([(random.uniform(-1, 1), random.uniform(-1, 1)) for _ in steps])
    points = outlines.convert_polar(angles, 0.65 * np.sqrt((steps + 0.6) / count))
    return points + jitter * 0.1 / sqrt(count)


def _draw_body(canvas: Canvas, size: np.ndarray) -> None:
    """Draw a pale cell, vessel or organism, which is behind the parts."""
    random, style = canvas.context.random, canvas.style
    color = mix_colors(style.swatches[-1].rgb, WHITE, 0.2)
    fill = mix_colors(color, (1, 0.99, 0.96), random.uniform(0.8, 0.92))
    kind = random.choice(("blob", "blob", "oval", "wall", "cilia", "vessel"))
    outline = outlines.build_blob(1.08 * size[0], 1.08 * size[1], random, 0.08)
    if kind in ("oval", "cilia"):
        outline = outlines.build_oval(*size)
    elif kind == "wall":
        outline = (
            outlines.build_rectangle(size[0], size[1], size.min() * random.uniform(0.2, 0.35))
            * 0.95
        )
    paint = Paint(fill, mix_colors(color, style.foreground, 0.4), 1.5 * style.line_width)
    if kind == "cilia":
        for point in outline:
            tip = outlines.rotate_points(point, 0.04) * 1.07
            canvas.draw_line([point, tip], Paint(stroke=paint.stroke, width=0.06))
    elif kind == "vessel":
        neck = np.array([(-0.13, -0.49), (-0.13, -0.7), (0.13, -0.7), (0.13, -0.49)]) * size
        outline = np.vstack([np.roll(outlines.build_oval(*size), -39, axis=0)[:-5], neck])
    if kind == "wall" or random.random() < 0.4:
        canvas.draw_polygon(outline * 1.06, paint._replace(fill=mix_colors(color, WHITE, 0.55)))
    canvas.draw_polygon(outline, paint)


def _draw_parts(
    canvas: Canvas, anchors: np.ndarray, radii: np.ndarray, swatches: list[Swatch]
) -> list[dict[str, Any]]:
    """Draw an illustration at each of `anchors`, and return the fields of its node."""
    random = canvas.context.random
    kinds = random.choice((ORGANIC_KINDS, GEOMETRIC_KINDS, ORGANIC_KINDS + GEOMETRIC_KINDS))
    if len(kinds) > len(ORGANIC_KINDS):  # a blob beside a circle makes "the circle" ambiguous
        kinds = ("leaf", "cloud", "worm", "lobes", *GEOMETRIC_KINDS)
    shuffled_kinds = cycle(random.sample(kinds, len(kinds)))
    fields = []
    for anchor, radius, (name, rgb) in zip(anchors, radii, swatches, strict=True):
        shape, box = draw_illustration(canvas, next(shuffled_kinds), tuple(anchor), radius, rgb)
        fields.append({"shape": shape, "shape_bbox": box, "color": name})
    return fields


def _draw_regions(
    canvas: Canvas, anchors: np.ndarray, size: np.ndarray, swatches: list[Swatch]
) -> list[dict[str, Any]]:
    """Draw an organ that is divided into one lobe around each of `anchors`."""
    random = canvas.context.random
    body = shapely.polygons(outlines.build_blob(1.1 * size[0], 1.1 * size[1], random, 0.14))
    cells = shapely.voronoi_polygons(shapely.multipoints(anchors), extend_to=body, ordered=True)
    regions = shapely.intersection(shapely.get_parts(cells), body)
    rounding = random.choice((0.05, 0.6, 1.0))
    regions = shapely.buffer(shapely.buffer(regions, -rounding), rounding, quad_segs=4)
    fields = []
    for region, anchor, (name, rgb) in zip(regions, anchors, swatches, strict=True):
        if region.geom_type != "Polygon" or not shapely.contains_xy(region, *anchor):
            raise RenderError("part_too_small")
        points = shapely.get_coordinates(region)[:-1]
        canvas.draw_polygon(points, canvas.create_paint(mix_colors(rgb, WHITE, 0.1)))
        fields.append({"shape_bbox": outlines.compute_bounds(points), "color": name})
    return fields
