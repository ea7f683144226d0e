"""Timelines, and scales such as pH: labels on leader lines along one axis."""

from dataclasses import dataclass
from random import Random

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.path import Path

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Mark, Point
from scigram.scene_graphs.rendering.context import Drawing, RenderContext
from scigram.scene_graphs.rendering.plots.canvas import BOTTOM, Alignment, Canvas
from scigram.scene_graphs.rendering.plots.page import (
    create_canvas,
    list_label_indexes,
    validate_values,
)
from scigram.scene_graphs.rendering.plots.style import choose_style
from scigram.scene_graphs.rendering.plots.text import format_number, measure_blocks, wrap_text
from scigram.scene_graphs.rendering.plots.ticks import are_readable, choose_ticks
from scigram.scene_graphs.rendering.plots.vocabulary import VOCABULARY, has_any_word
from scigram.scene_graphs.spec import DiagramSpec

COLORMAPS = ("Spectral", "rainbow", "coolwarm", "YlOrRd", "Blues", "viridis")
GRADIENT_STEP_COUNT = 40
MIN_EVENT_DISTANCE = 10
ELBOW_DISTANCE = 30  # from the axis band to where the leader lines stop slanting


@dataclass(frozen=True)
class Axis:
    start: Point
    length: float
    is_vertical: bool
    label_side: int  # 1 if the labels are to the right or below, and -1 otherwise
    half_width: float

    def compute_point(self, fraction: float, offset: float) -> Point:
        """Return the point at `fraction` of the length, and `offset` towards the labels."""
        along, across = fraction * self.length, offset * self.label_side
        x, y = (across, along) if self.is_vertical else (along, across)
        return self.start[0] + x, self.start[1] + y

    def compute_alignment(self, side: int) -> Alignment:
        """Return the alignment of a text on the labels' side (1) or on the other (-1)."""
        edge = float(side * self.label_side < 0)
        return (edge, 0.5) if self.is_vertical else (0.5, edge)


def render_timeline(spec: DiagramSpec, context: RenderContext) -> Drawing:
    validate_values(spec, 1)
    style, random = choose_style(spec, context), context.random
    is_time = not spec.value_axis or has_any_word(spec.value_axis, VOCABULARY["time_words"])
    is_descending = has_any_word(spec.value_axis, VOCABULARY["past_words"])
    values, count = [row[0] for row in spec.values], len(spec.values)
    order = sorted(range(count), key=values.__getitem__, reverse=is_descending)
    texts = [spec.labels[index] for index in list_label_indexes(spec)]
    is_vertical, level_count = random.random() < 0.4, random.choice((1, 2, 2))
    aspect_ratio = random.uniform(0.75, 1.1) if is_vertical else random.uniform(1.5, 2.2)
    canvas = create_canvas(spec.title, style, random, aspect_ratio)
    area = canvas.free_area
    caption = wrap_text(spec.value_axis, style, area.width, max_lines=2)
    area = area._replace(bottom=area.bottom - (caption.height + 4) * is_vertical)
    slot_width = area.width / (count + level_count - 1)
    max_width = area.width * 0.55 if is_vertical else slot_width * level_count - 14
    labels = [wrap_text(text, style, max_width) for text in texts]
    label_width, label_height = measure_blocks(labels)
    number_width = max(wrap_text(format_number(value), style).width for value in values)
    half_width = random.uniform(9, 16) if not is_time or random.random() < 0.3 else 0
    side = random.choice((1, 1, -1)) * (1 if is_vertical else -1)
    if is_vertical:
        level_count, inset = 1, label_height / 2 + 8
        x = area.centre[0] - side * (label_width + ELBOW_DISTANCE - number_width) / 2
        axis = Axis((x, area.top + inset), area.height - 2 * inset, True, side, half_width)
    else:
        inset = max(label_width, number_width) / 2 + 6
        y = area.centre[1] - side * (level_count * (label_height + 8) - caption.height) / 2
        axis = Axis((area.left + inset, y), area.width - 2 * inset, False, side, half_width)
    tick_spacing = style.font_size * 1.8 if is_vertical else number_width + 18
    ticks = choose_ticks(values, random, min(int(axis.length / tick_spacing), 15), False)
    fractions = [abs(is_descending - ticks.compute_fraction(value)) for value in values]
    has_ticks = random.random() < 0.6 and are_readable(spec.values, ticks, axis.length)
    min_distance = np.diff(sorted(fractions)).min(initial=1) * axis.length
    has_ticks &= bool(min_distance >= MIN_EVENT_DISTANCE)
    slots = np.linspace(0, 1, count)
    _draw_band(canvas, axis, random, is_gradient=not is_time)
    for value in ticks.values if has_ticks else ():
        _draw_tick(canvas, axis, abs(is_descending - ticks.compute_fraction(value)), value)
    has_colors, dashes = random.random() < 0.5, random.choice((None, None, (4, 3)))
    for rank, index in enumerate(order):
        fraction = fractions[index] if has_ticks else slots[rank]  # printed dates are evenly spaced
        if not has_ticks:
            _draw_tick(canvas, axis, fraction, values[index])
        anchor = axis.compute_point(fraction, half_width)
        elbow = half_width + ELBOW_DISTANCE
        distance = elbow + 5 + rank % level_count * (label_height + 8)
        leader = [axis.compute_point(slots[rank], offset) for offset in (elbow, distance)]
        canvas.draw_line([anchor, *leader], width=1.2, dashes=dashes)
        paint = style.get_paint(rank if has_colors else 1)
        canvas.draw_path(Path.circle(anchor, 4.5), paint.code, style.foreground)
        position, node_id = axis.compute_point(slots[rank], distance + 3), f"label-{index}"
        pixel = canvas.convert_point(anchor)
        canvas.draw_text(
            labels[index], position, axis.compute_alignment(1), "label", node_id, anchor=pixel
        )
        mark = Mark(
            category=node_id,
            value=values[index],
            text=None if has_ticks else format_number(values[index]),
            bbox=canvas.convert_box(BoundingBox(*anchor, *anchor).pad(4.5)),
        )
        canvas.marks.append(mark)
    if is_vertical:
        canvas.draw_text(caption, (area.centre[0], canvas.free_area.bottom + 4), BOTTOM, "y_axis")
    else:
        position = axis.compute_point(0.5, -half_width - style.font_size - 18)
        canvas.draw_text(caption, position, axis.compute_alignment(-1), "x_axis")
    is_ordered = len(set(values)) == count
    return canvas.build_drawing(
        "timeline",
        value_step=ticks.step if has_ticks else None,
        sequence=tuple(f"label-{index}" for index in order) if is_ordered else (),
        order="time" if is_time else "scale",
        complete=("labels", "values"),
    )


def _draw_band(canvas: Canvas, axis: Axis, random: Random, is_gradient: bool) -> None:
    """Draw the axis as a line, a plain band or a colour gradient."""
    overhang = 8 / axis.length
    if not axis.half_width:
        ends = [axis.compute_point(fraction, 0) for fraction in (-overhang, 1 + overhang)]
        canvas.draw_line(ends, width=random.uniform(2, 4))
        return
    colormap = colormaps[random.choice(COLORMAPS)]
    for start in np.linspace(0, 1, GRADIENT_STEP_COUNT if is_gradient else 1, endpoint=False):
        color = to_hex(colormap(start)) if is_gradient else canvas.style.paints[0].code
        corners = (
            axis.compute_point(start, -axis.half_width),
            axis.compute_point(1, axis.half_width),
        )
        canvas.draw_box(BoundingBox(*corners[0], *corners[1]), color)


def _draw_tick(canvas: Canvas, axis: Axis, fraction: float, value: float) -> None:
    end = -axis.half_width - 7
    canvas.draw_line([axis.compute_point(fraction, offset) for offset in (axis.half_width, end)])
    block = wrap_text(format_number(value), canvas.style)
    canvas.draw_text(block, axis.compute_point(fraction, end - 3), axis.compute_alignment(-1))
