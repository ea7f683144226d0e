"""Line charts: straight or smooth, with a legend or with labels at the ends of the lines."""

from collections.abc import Sequence

import numpy as np
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox
from scipy.interpolate import PchipInterpolator

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Mark, Point
from scigram.scene_graphs.rendering.context import Drawing, RenderContext, RenderError
from scigram.scene_graphs.rendering.plots.axes import create_axes, draw_category, draw_value_axis
from scigram.scene_graphs.rendering.plots.canvas import LEFT, Canvas, align_block
from scigram.scene_graphs.rendering.plots.legend import draw_legend
from scigram.scene_graphs.rendering.plots.page import create_canvas, validate_values
from scigram.scene_graphs.rendering.plots.style import choose_style
from scigram.scene_graphs.rendering.plots.text import (
    format_number,
    measure_blocks,
    wrap_text,
)
from scigram.scene_graphs.rendering.plots.ticks import are_readable
from scigram.scene_graphs.spec import DiagramSpec

DASHES = (None, (8, 4), (3, 3), (10, 3, 3, 3))
# Where a value may be printed, by preference: the offset from its point, and the alignment.
VALUE_POSITIONS = (
    ((0, -7), (0.5, 1)),
    ((0, 7), (0.5, 0)),
    ((-3, -4), (1, 1)),
    ((3, -4), (0, 1)),
    ((3, 4), (0, 0)),
    ((-3, 4), (1, 0)),
)


def render_line_chart(spec: DiagramSpec, context: RenderContext) -> Drawing:
    validate_values(spec, len(spec.series) or 1)
    if len(spec.labels) < 2:
        raise RenderError("invalid_spec")
    style, random = choose_style(spec, context), context.random
    spec = spec.apply_edit()
    canvas = create_canvas(spec.title, style, random, random.uniform(1.0, 1.55))
    width, marker_size = random.uniform(2, 3.6), random.uniform(7, 10)
    markers = random.choice(("", "o", "o", "s", "D", "os^Dv"))
    dashes = DASHES[: random.choice((1, 1, 1, len(DASHES)))]

    def draw_series(index: int, curve: Sequence[Point], points: Sequence[Point]) -> None:
        color = style.get_paint(index).code
        canvas.draw_line(curve, color, width=width, dashes=dashes[index % len(dashes)])
        if markers:
            marker = MarkerStyle(markers[index % len(markers)])
            for point in points:
                placement = Affine2D().scale(marker_size).translate(*point)
                path = marker.get_path().transformed(marker.get_transform() + placement)
                canvas.draw_path(path, color)

    def draw_swatch(index: int, box: BoundingBox) -> None:
        draw_series(index, [(box.left, box.centre[1]), (box.right, box.centre[1])], [box.centre])

    end_labels = []
    if random.random() < 0.35:
        end_labels = [wrap_text(text, style, 115) for text in spec.series]
        right = canvas.free_area.right - measure_blocks(end_labels)[0]
        canvas.free_area = canvas.free_area._replace(right=right)
    elif spec.series:
        draw_legend(canvas, random, spec.series, "series", draw_swatch)
    values = np.array(spec.values)
    includes_zero = random.random() < 0.8 and np.ptp(values) > 0.3 * np.abs(values).max()
    axes = create_axes(canvas, spec, random, includes_zero=bool(includes_zero))
    is_readable = are_readable(spec.values, axes.ticks, axes.value_length)
    prints_values = (random.random() < 0.25 and len(spec.series) < 2) or not is_readable
    draw_value_axis(canvas, axes, random, needs_grid=not prints_values)
    for index in range(len(spec.labels)):
        draw_category(canvas, axes, index, has_tick=True)
    is_smooth = random.random() < 0.35
    series = [
        list(map(axes.compute_point, range(len(values)), column, strict=True))
        for column in values.T
    ]
    curves = [_interpolate_curve(points) if is_smooth else points for points in series]
    for column, (points, curve) in enumerate(zip(series, curves, strict=True)):
        draw_series(column, curve, points)
        if end_labels:
            paint, anchor = style.get_paint(column), (axes.box.right + 4, points[-1][1])
            canvas.draw_line([points[-1], anchor], paint.code, width=1, dashes=(2, 3))
            canvas.draw_text(
                end_labels[column], anchor, LEFT, "series", f"series-{column}", color=paint.name
            )
    for column, points in enumerate(series):
        for index, (x, y) in enumerate(points):
            value = spec.values[index][column]
            if prints_values:
                others = [other[index] for other in series if other[index] != (x, y)]
                _print_value(canvas, value, (x, y), others, curves, axes.box)
            mark = Mark(
                category=f"category-{index}",
                series=f"series-{column}" if spec.series else None,
                value=value,
                text=format_number(value) if prints_values else None,
                bbox=canvas.convert_box(BoundingBox(x, y, x, y).pad(marker_size / 2)),
            )
            canvas.marks.append(mark)
    return canvas.build_drawing(
        "line_chart", value_step=axes.ticks.step, complete=("labels", "values")
    )


def _interpolate_curve(points: Sequence[Point]) -> list[Point]:
    """Return a smooth curve through `points` that has no extremum between two of them."""
    x_values, y_values = np.transpose(points)
    samples = np.linspace(x_values[0], x_values[-1], 12 * (len(points) - 1) + 1)
    return list(zip(samples, PchipInterpolator(x_values, y_values)(samples), strict=True))


def _print_value(
    canvas: Canvas,
    value: float,
    point: Point,
    other_points: Sequence[Point],
    curves: Sequence[Sequence[Point]],
    plot_box: BoundingBox,
) -> None:
    """Draw `value` clear of all curves and texts, and nearer to `point` than to `other_points`."""
    block = wrap_text(format_number(value), canvas.style)
    for (x_offset, y_offset), alignment in VALUE_POSITIONS:
        anchor = point[0] + x_offset, point[1] + y_offset
        box = align_block(block, anchor, alignment)
        extents = Bbox.from_extents(*box)
        max_distance = box.compute_distance(*point) + 2
        if (
            plot_box.contains(box)
            and not any(box.pad(2).overlaps(other) for other in canvas.text_boxes)
            and not any(box.compute_distance(*other) < max_distance for other in other_points)
            and not any(Path(curve).intersects_bbox(extents, filled=False) for curve in curves)
        ):
            canvas.draw_text(block, anchor, alignment)
            return
    raise RenderError("text_overlap")
