"""Bar charts: vertical or horizontal, with one series or grouped."""

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Mark
from scigram.scene_graphs.rendering.context import Drawing, RenderContext, RenderError
from scigram.scene_graphs.rendering.plots.axes import (
    ChartAxes,
    create_axes,
    draw_category,
    draw_value_axis,
)
from scigram.scene_graphs.rendering.plots.canvas import BOTTOM, LEFT, Canvas
from scigram.scene_graphs.rendering.plots.legend import draw_legend
from scigram.scene_graphs.rendering.plots.page import create_canvas, validate_values
from scigram.scene_graphs.rendering.plots.style import choose_style
from scigram.scene_graphs.rendering.plots.text import format_number, wrap_text
from scigram.scene_graphs.rendering.plots.ticks import are_readable
from scigram.scene_graphs.spec import DiagramSpec

MIN_BAR_WIDTH = 8


def render_bar_chart(spec: DiagramSpec, context: RenderContext) -> Drawing:
    validate_values(spec, len(spec.series) or 1)
    style, random = choose_style(spec, context), context.random
    spec = spec.apply_edit()
    canvas = create_canvas(spec.title, style, random, random.uniform(0.9, 1.55))
    outline = style.foreground if random.random() < 0.45 else None

    def draw_bar(paint_index: int, box: BoundingBox) -> None:
        canvas.draw_box(box, style.get_paint(paint_index).code, stroke=outline)

    if spec.series:
        draw_legend(canvas, random, spec.series, "series", draw_bar)
    axes = create_axes(canvas, spec, random, is_horizontal=random.random() < 0.3)
    is_readable = are_readable(spec.values, axes.ticks, axes.value_length)
    prints_values = random.random() < 0.3 or not is_readable
    draw_value_axis(canvas, axes, random, needs_grid=not prints_values)
    has_label_colors = random.random() < 0.5 and not spec.series
    has_label_colors &= len(spec.labels) <= len(style.paints)
    has_ticks = random.random() < 0.5
    series_count = len(spec.series) or 1
    bar_width = random.uniform(0.45 if series_count == 1 else 0.7, 0.85) / series_count
    if bar_width * axes.category_width < MIN_BAR_WIDTH:
        raise RenderError("does_not_fit")
    for index, row in enumerate(spec.values):
        color = style.get_paint(index).name if has_label_colors else None
        draw_category(canvas, axes, index, has_ticks, color)
        for column, value in enumerate(row):
            start = index + (column - series_count / 2) * bar_width
            x_values, y_values = zip(
                axes.compute_point(start, 0),
                axes.compute_point(start + bar_width, value),
                strict=True,
            )
            box = BoundingBox(min(x_values), min(y_values), max(x_values), max(y_values))
            draw_bar(index if has_label_colors else column, box)
            mark = Mark(
                category=f"category-{index}",
                series=f"series-{column}" if spec.series else None,
                value=value,
                text=_print_value(canvas, axes, box, value) if prints_values else None,
                bbox=canvas.convert_box(box),
            )
            canvas.marks.append(mark)
    canvas.draw_line([axes.compute_point(-0.5, 0), axes.compute_point(len(spec.labels) - 0.5, 0)])
    return canvas.build_drawing(
        "bar_chart", value_step=axes.ticks.step, complete=("labels", "values")
    )


def _print_value(canvas: Canvas, axes: ChartAxes, bar: BoundingBox, value: float) -> str:
    """Draw `value` above or to the right of `bar`, and return its text."""
    text = format_number(value)
    block = wrap_text(text, canvas.style)
    is_grouped = (bar.height if axes.is_horizontal else bar.width) < axes.category_width * 0.44
    if axes.is_horizontal:
        is_too_large = block.font_size > bar.height + 2
        canvas.draw_text(block, (bar.right + 4, bar.centre[1]), LEFT)
    else:
        is_too_large = block.width > bar.width + 2
        canvas.draw_text(block, (bar.centre[0], bar.top - 2), BOTTOM)
    if is_grouped and is_too_large:  # it would cover the next bar
        raise RenderError("does_not_fit")
    return text
