"""Pie and doughnut charts, with labels on leader lines or in a legend."""

from itertools import accumulate, pairwise
from math import cos, hypot, isclose, radians, sin

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Mark, Point
from scigram.scene_graphs.rendering.context import Drawing, RenderContext, RenderError
from scigram.scene_graphs.rendering.plots.canvas import BOTTOM
from scigram.scene_graphs.rendering.plots.legend import draw_legend
from scigram.scene_graphs.rendering.plots.page import (
    create_canvas,
    list_label_indexes,
    validate_values,
)
from scigram.scene_graphs.rendering.plots.palettes import choose_text_color
from scigram.scene_graphs.rendering.plots.style import choose_style
from scigram.scene_graphs.rendering.plots.text import (
    format_number,
    measure_blocks,
    wrap_text,
)
from scigram.scene_graphs.spec import DiagramSpec

MIN_RADIUS = 80
LEADER_LENGTH = 22


def render_pie_chart(spec: DiagramSpec, context: RenderContext) -> Drawing:
    validate_values(spec, 1)
    if min(spec.values)[0] <= 0:
        raise RenderError("invalid_spec")
    style, random = choose_style(spec, context), context.random
    values = [row[0] for row in spec.values]
    texts = [spec.labels[index] for index in list_label_indexes(spec)]
    canvas = create_canvas(spec.title, style, random, random.uniform(1.05, 1.55))
    caption = wrap_text(spec.value_axis, style, canvas.free_area.width, max_lines=2)
    area = canvas.free_area
    canvas.draw_text(caption, (area.centre[0], area.bottom + 4), BOTTOM)
    canvas.free_area = area._replace(bottom=area.bottom - caption.height)
    outline = random.choice((style.background, style.background, style.foreground, None))

    def draw_swatch(index: int, box: BoundingBox) -> None:
        canvas.draw_box(box._replace(left=box.right - box.height), style.get_paint(index).code)

    has_legend = random.random() < 0.45
    if has_legend:
        draw_legend(canvas, random, texts, "category", draw_swatch)
    is_percentage = isclose(sum(values), 100) and ("%" in spec.value_axis or not spec.value_axis)
    suffix = "%" if is_percentage else ""
    numbers = [wrap_text(format_number(value) + suffix, style) for value in values]
    labels = [wrap_text("" if has_legend else text, style, 125) for text in texts]
    width, _ = measure_blocks(labels + numbers)
    area = canvas.free_area
    radius = min(area.width / 2 - width - LEADER_LENGTH - 4, area.height / 2 - LEADER_LENGTH)
    radius *= random.uniform(0.88, 1)
    if radius < MIN_RADIUS or len(values) > len(style.paints):
        raise RenderError("does_not_fit")
    centre = area.centre
    start = random.choice((-90, -90, 0, random.uniform(0, 360)))
    angles = list(accumulate((360 * value / sum(values) for value in values), initial=start))
    placement = Affine2D().scale(radius).translate(*centre)
    wedges = [Path.wedge(*pair).transformed(placement) for pair in pairwise(angles)]
    for index, wedge in enumerate(wedges):
        canvas.draw_path(wedge, style.get_paint(index).code, outline, style.line_width)
    has_hole = random.random() < 0.2
    if has_hole:
        canvas.draw_path(Path.circle(centre, radius * 0.42), style.background, outline)

    def compute_point(angle: float, distance: float) -> Point:
        return centre[0] + distance * cos(radians(angle)), centre[1] + distance * sin(
            radians(angle)
        )

    prefers_inside = random.random() < 0.6
    for index, (first, last) in enumerate(pairwise(angles)):
        angle, paint, number = (first + last) / 2, style.get_paint(index), numbers[index]
        diagonal = hypot(number.width, number.height)
        is_inside = prefers_inside and diagonal < radius * min(radians(last - first) * 0.6, 0.55)
        if is_inside:
            text_color = choose_text_color(paint.code)
            canvas.draw_text(number, compute_point(angle, radius * 0.71), text_color=text_color)
        if not (is_inside and has_legend):
            anchor = compute_point(angle, radius * 0.94)
            x, y = compute_point(angle, radius + LEADER_LENGTH / 2)
            is_left = x < centre[0]
            end = x + (-1 if is_left else 1) * LEADER_LENGTH / 2
            canvas.draw_line([anchor, (x, y), (end, y)], width=1)
            x = end + (-3 if is_left else 3)
            # The text extends away from the pie's centre, so that it stays clear of the disc.
            block_height = labels[index].height + (0 if is_inside else number.height)
            top = (
                y
                - number.height / 2
                - (block_height - number.height) * (1 - sin(radians(angle))) / 2
            )
            canvas.draw_text(
                labels[index],
                (x, top),
                (is_left, 0),
                "category",
                f"category-{index}",
                color=paint.name,
                anchor=canvas.convert_point(anchor),
            )
            if not is_inside:
                canvas.draw_text(number, (x, top + labels[index].height + 0.1), (is_left, 0))
        outline_points = np.asarray(wedges[index].to_polygons()[0])
        box = BoundingBox(*outline_points.min(axis=0), *outline_points.max(axis=0))
        mark = Mark(
            category=f"category-{index}",
            value=values[index],
            text=number.lines[0],
            bbox=canvas.convert_box(box),
        )
        canvas.marks.append(mark)
    return canvas.build_drawing("pie_chart", complete=("labels", "values"))
