"""A category axis and a value axis, with their titles, ticks, grid and spines."""

from dataclasses import dataclass
from random import Random

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Color, Point
from scigram.scene_graphs.rendering.context import RenderError
from scigram.scene_graphs.rendering.plots.canvas import BOTTOM, LEFT, RIGHT, TOP, Canvas
from scigram.scene_graphs.rendering.plots.text import (
    TextBlock,
    format_number,
    measure_blocks,
    wrap_text,
)
from scigram.scene_graphs.rendering.plots.ticks import Ticks, choose_ticks
from scigram.scene_graphs.spec import DiagramSpec

GAP = 8  # between a spine and its tick labels
MIN_PLOT_SIDE = 130


@dataclass(frozen=True)
class ChartAxes:
    box: BoundingBox
    ticks: Ticks
    labels: list[TextBlock]
    is_horizontal: bool  # the value axis is the x axis
    has_rotated_labels: bool
    headroom: float  # beyond the last tick, for printed values

    @property
    def value_length(self) -> float:
        return (self.box.width if self.is_horizontal else self.box.height) - self.headroom

    @property
    def category_width(self) -> float:
        return (self.box.height if self.is_horizontal else self.box.width) / len(self.labels)

    def compute_point(self, position: float, value: float) -> Point:
        """Return the point of `value` at `position`, where an integer is a category's centre."""
        along = (position + 0.5) * self.category_width
        across = self.ticks.compute_fraction(value) * self.value_length
        if self.is_horizontal:
            return self.box.left + across, self.box.top + along
        return self.box.left + along, self.box.bottom - across


def create_axes(
    canvas: Canvas,
    spec: DiagramSpec,
    random: Random,
    is_horizontal: bool = False,
    includes_zero: bool = True,
) -> ChartAxes:
    """Draw the axis titles, and return axes that fill the rest of `canvas.free_area`."""
    style, area = canvas.style, canvas.free_area
    x_text, y_text = (spec.label_axis, spec.value_axis)[:: -1 if is_horizontal else 1]
    x_title = wrap_text(x_text, style, area.width * 0.8, max_lines=2)
    y_title = wrap_text(y_text, style, area.height * 0.8, max_lines=2)
    left, bottom = area.left + y_title.height + 4, area.bottom - x_title.height - 2
    values = [value for row in spec.values for value in row]
    number_width = max(wrap_text(format_number(value), style).width for value in values)
    has_rotated_labels = False
    if is_horizontal:
        labels = [wrap_text(text, style, area.width * 0.36) for text in spec.labels]
        left += measure_blocks(labels)[0] + GAP
        bottom -= style.font_size * 1.2 + GAP
        headroom = number_width + 6
        max_count = int((area.right - left - headroom) / (number_width + 16)) + 1
        ticks = choose_ticks(values, random, min(max_count, 11), includes_zero)
    else:
        headroom = style.font_size * 1.2 + 8
        max_count = int((area.height * 0.7) / (style.font_size * 1.5))
        ticks = choose_ticks(values, random, min(max_count, 11), includes_zero)
        left += max(wrap_text(format_number(tick), style).width for tick in ticks.values) + GAP
        max_width = (area.right - left) / len(spec.labels) - 7
        words = [wrap_text(word, style) for text in spec.labels for word in text.split()]
        has_rotated_labels = random.random() < 0.5 and measure_blocks(words)[0] > max_width
        labels = [
            wrap_text(text, style, 125 if has_rotated_labels else max_width) for text in spec.labels
        ]
        bottom -= measure_blocks(labels)[0 if has_rotated_labels else 1] + GAP + 2
    box = BoundingBox(left, area.top + 2, area.right, bottom)
    if min(box.width, box.height) < MIN_PLOT_SIDE + headroom:
        raise RenderError("does_not_fit")
    canvas.draw_text(x_title, (box.centre[0], area.bottom + 2), BOTTOM, "x_axis")
    canvas.draw_text(y_title, (area.left - 2, box.centre[1]), LEFT, "y_axis", is_rotated=True)
    return ChartAxes(box, ticks, labels, is_horizontal, has_rotated_labels, headroom)


def draw_value_axis(canvas: Canvas, axes: ChartAxes, random: Random, needs_grid: bool) -> None:
    """Draw the plot's background, grid and spines, and the value ticks with their labels."""
    box = axes.box
    fill, grid_color = random.choice(
        [(None, "#c4c4c4"), (None, "#999999"), ("#ffffff", "#bbbbbb"), ("#e9e9ee", "#ffffff")]
    )
    dashes = random.choice((None, None, (4, 3), (1.5, 2.5)))
    has_grid = random.random() < (0.85 if needs_grid else 0.4)
    tick_length = random.choice((5, 5, -5))
    if fill:
        canvas.draw_box(box, fill)
    if has_grid and random.random() < 0.25:
        for index in range(len(axes.labels)):
            x, y = axes.compute_point(index, axes.ticks.values[0])
            end = (box.right, y) if axes.is_horizontal else (x, box.top)
            canvas.draw_line([(x, y), end], grid_color, width=1, dashes=dashes)
    for value in axes.ticks.values:
        x, y = axes.compute_point(0, value)
        block = wrap_text(format_number(value), canvas.style)
        if axes.is_horizontal:
            start, end, tick_end = (x, box.bottom), (x, box.top), (x, box.bottom + tick_length)
            canvas.draw_text(block, (x, box.bottom + GAP), TOP)
        else:
            start, end, tick_end = (box.left, y), (box.right, y), (box.left - tick_length, y)
            canvas.draw_text(block, (box.left - GAP, y), RIGHT)
        if has_grid:
            canvas.draw_line([start, end], grid_color, width=1, dashes=dashes)
        canvas.draw_line([start, tick_end])
    if random.random() < 0.4:
        canvas.draw_box(box, stroke=canvas.style.foreground, width=canvas.style.line_width)
    else:
        canvas.draw_line([(box.left, box.top), (box.left, box.bottom), (box.right, box.bottom)])


def draw_category(
    canvas: Canvas, axes: ChartAxes, index: int, has_tick: bool, color: Color | None = None
) -> None:
    """Draw label `index` of the category axis, as the node `category-index`."""
    x, y = axes.compute_point(index, axes.ticks.values[0])
    tick_end, anchor, alignment = (x, y + 5), (x, y + GAP + 1), TOP
    if axes.is_horizontal:
        tick_end, anchor, alignment = (x - 5, y), (x - GAP, y), RIGHT
    if has_tick:
        canvas.draw_line([(x, y), tick_end])
    block, node_id = axes.labels[index], f"category-{index}"
    canvas.draw_text(
        block, anchor, alignment, "category", node_id, axes.has_rotated_labels, color=color
    )
