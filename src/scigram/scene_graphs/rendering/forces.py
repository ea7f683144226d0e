"""Renders a free-body diagram: arrows from one object, with lengths in proportion to values."""

import re
from math import pi

import numpy as np

from scigram.scene_graphs.graph import Mark
from scigram.scene_graphs.rendering.context import Drawing, RenderContext, RenderError
from scigram.scene_graphs.rendering.drawing import outlines
from scigram.scene_graphs.rendering.drawing.arrows import choose_arrow_style, draw_arrow
from scigram.scene_graphs.rendering.drawing.canvas import Canvas
from scigram.scene_graphs.rendering.drawing.decoration import decorate_canvas
from scigram.scene_graphs.rendering.drawing.palettes import WHITE, mix_colors
from scigram.scene_graphs.rendering.drawing.raster import Paint
from scigram.scene_graphs.rendering.drawing.style import choose_style, lay_out_labels
from scigram.scene_graphs.rendering.drawing.text import TextBlock, lay_out_text
from scigram.scene_graphs.spec import DiagramSpec

MAX_FORCE_COUNT = 8
MAX_LENGTH = 11


def render_forces(spec: DiagramSpec, context: RenderContext) -> Drawing:
    """Return the drawing of one arrow for each of `spec.labels`, with its printed magnitude."""
    count = len(spec.labels)
    is_valid = len(spec.values) == count and all(row and 0 < row[0] < np.inf for row in spec.values)
    if not is_valid or count > MAX_FORCE_COUNT:
        raise RenderError("invalid_spec")
    random, style = context.random, choose_style(spec, context)
    canvas, arrow = Canvas(style, context), choose_arrow_style(style, context)
    magnitudes = [row[0] for row in spec.apply_edit().values]
    min_length = arrow.head_length + 0.4
    max_length = np.clip(
        min_length * max(magnitudes) / min(magnitudes), random.uniform(4, 7), MAX_LENGTH
    )
    lengths = np.maximum(np.array(magnitudes) / max(magnitudes) * max_length, min_length)
    slope = random.choice((0, 0, 0, random.uniform(0.2, 0.5) * random.choice((1, -1))))
    half_size = _draw_object(canvas, slope)
    eighths = [*random.sample((0, 2, 4, 6), 4), *random.sample((1, 3, 5, 7), 4)][:count]
    axes = outlines.convert_polar(np.array(eighths) * pi / 4)
    starts = outlines.rotate_points(axes * half_size, slope)
    directions = outlines.rotate_points(axes, slope)
    swatches = random.choice((style.line_swatches, style.line_swatches[:1]))
    unit = _find_unit(spec.value_axis)
    values = [lay_out_text(f"{value:.10g} {unit}".strip(), style.font, 30) for value in magnitudes]
    swapped = spec.edit.indexes if spec.edit and spec.edit.kind == "swap_values" else ()
    marks = []
    for index, label in enumerate(lay_out_labels(spec, style)):
        start, direction = starts[index], directions[index]
        name, rgb = swatches[index % len(swatches)]
        for other in swapped if index in swapped else ():
            tip = start + direction * lengths[other]
            centres = _locate_texts(tip, direction, label, values[other])
            for block, centre in zip((label, values[other]), centres, strict=True):
                canvas.reserve_box(block.get_box(*centre))
            canvas.reserve_box(outlines.compute_bounds(tip[None]).pad(arrow.head_width))
        points = np.array([start, start + direction * lengths[index]])
        canvas.reserve_box(outlines.compute_bounds(points).pad(arrow.head_width))
        draw_arrow(canvas, points, arrow._replace(is_dashed=False), rgb)
        across = direction[::-1] * (1, -1) * arrow.head_width / 2
        box = outlines.compute_bounds(np.vstack([points - across, points + across]))
        label_centre, value_centre = _locate_texts(points[1], direction, label, values[index])
        canvas.draw_text(
            f"n{index}", label, label_centre, role="category", shape_bbox=box, color=name
        )
        canvas.draw_text(f"v{index}", values[index], value_centre, role="note")
        marks.append(
            Mark(category=f"n{index}", value=magnitudes[index], text=values[index].text, bbox=box)
        )
    decorate_canvas(canvas, spec.title)
    return canvas.build_drawing("forces", marks=marks, complete=("labels", "values"))


def _find_unit(value_axis: str) -> str:
    """Return the unit in the parentheses of `value_axis`, or else all of it."""
    match = re.search(r"\((.+)\)", value_axis)
    return match[1] if match else value_axis


def _locate_texts(
    tip: np.ndarray, direction: np.ndarray, label: TextBlock, value: TextBlock
) -> tuple[tuple[float, float], tuple[float, float]]:
    """Return the centres of `label` and of `value` under it, which are just beyond `tip`."""
    half_size = np.array([max(label.width, value.width), label.height + value.height]) / 2
    x, y = tip + direction / np.abs(direction).max() * (half_size + 0.35)
    return (x, y - value.height / 2), (x, y + label.height / 2)


def _draw_object(canvas: Canvas, slope: float) -> np.ndarray:
    """Draw a crate, ball, cart or point, tilted by `slope`, and return its half size."""
    random, style = canvas.context.random, canvas.style
    kind = random.choice(("crate", "crate", "ball", "cart", "point"))
    paint = canvas.create_paint(mix_colors(style.swatches[-1].rgb, WHITE, 0.5))
    if kind == "point":
        canvas.draw_polygon(outlines.UNIT_CIRCLE * 0.5, Paint(style.foreground))
        return np.full(2, 0.5)
    width, height = random.uniform(3, 5.5), random.uniform(2.4, 3.6)
    outline = outlines.build_rectangle(width, height, random.choice((0, 0.3)))
    if kind == "ball":
        width, outline = height, outlines.build_oval(height, height)
    bottom = height / 2 + 0.6 * (kind == "cart")
    if random.random() < 0.55:
        ground = Paint(stroke=mix_colors(style.background, style.foreground, 0.5), width=0.07)
        ends = np.array([(-width / 2 - 0.5, bottom), (width / 2 + 0.5, bottom)])
        canvas.draw_line(outlines.rotate_points(ends, slope), ground)
        for x in np.arange(ends[0, 0] + 0.3, ends[1, 0], 0.5):
            hatch = np.array([(x, bottom), (x - 0.3, bottom + 0.4)])
            canvas.draw_line(outlines.rotate_points(hatch, slope), ground)
    canvas.draw_polygon(outlines.rotate_points(outline, slope), paint)
    for x in (-0.33 * width, 0.33 * width) if kind == "cart" else ():
        wheel = outlines.UNIT_CIRCLE * 0.5 + (x, bottom - 0.5)
        canvas.draw_polygon(
            outlines.rotate_points(wheel, slope), canvas.create_paint((0.4, 0.4, 0.4))
        )
    return np.array([width, height]) / 2
