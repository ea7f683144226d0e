"""What surrounds every plot: its canvas, border and title."""

from math import isfinite
from random import Random

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.rendering.context import RenderError
from scigram.scene_graphs.rendering.plots.canvas import Canvas
from scigram.scene_graphs.rendering.plots.palettes import lighten_color
from scigram.scene_graphs.rendering.plots.style import PlotStyle
from scigram.scene_graphs.rendering.plots.text import wrap_text
from scigram.scene_graphs.spec import DiagramSpec


def create_canvas(title: str, style: PlotStyle, random: Random, aspect_ratio: float) -> Canvas:
    """Return a canvas with `title` at its top, and at times a border or a title banner."""
    canvas = Canvas(style, aspect_ratio)
    area = canvas.free_area
    has_banner, has_border = random.random() < 0.25, random.random() < 0.3
    alignment = random.choice((0.5, 0.5, 0.5, 0))
    block = wrap_text(title, style, area.width, max_lines=2, scale=random.uniform(1, 1.25))
    if block.lines:
        bottom = area.top + block.height + 5
        if has_banner:
            fill = lighten_color(style.paints[-1].code, 0.6)
            canvas.draw_box(BoundingBox(0, 0, canvas.width, bottom), fill)
        anchor = area.left + area.width * alignment, area.top - 3
        canvas.draw_text(block, anchor, (alignment, 0), "title")
        canvas.free_area = area._replace(top=bottom + 8 * has_banner)
    if has_border:
        canvas.draw_box(canvas.bounds.pad(-1), stroke=style.foreground)
    return canvas


def validate_values(spec: DiagramSpec, column_count: int) -> None:
    """Raise RenderError unless `spec` has `column_count` finite values for each label."""
    has_shape = [len(row) for row in spec.values] == [column_count] * len(spec.labels)
    if not has_shape or not all(isfinite(value) for row in spec.values for value in row):
        raise RenderError("invalid_spec")


def list_label_indexes(spec: DiagramSpec) -> list[int]:
    """Return the index of the label that each row of the unedited `spec.values` has in the image.

    With one value for each label, swapping two values is the same edit as swapping their labels.
    Drawing it as the latter leaves all geometry unchanged.
    """
    indexes = list(range(len(spec.labels)))
    if spec.is_counterfactual and spec.edit and spec.edit.kind != "reverse_links":
        first, second = spec.edit.indexes
        indexes[first], indexes[second] = second, first
    return indexes
