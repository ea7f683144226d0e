"""The style choices that all plots have in common."""

from dataclasses import dataclass
from pathlib import Path

from scigram.scene_graphs.rendering.context import RenderContext
from scigram.scene_graphs.rendering.fonts import choose_font
from scigram.scene_graphs.rendering.plots.palettes import Paint, choose_background, choose_paints
from scigram.scene_graphs.spec import DiagramSpec

# Lengths are in units of which an image's longer side has CANVAS_SIDE.
CANVAS_SIDE = 512
MIN_FONT_SIZE, MAX_FONT_SIZE = 13, 21


@dataclass(frozen=True)
class PlotStyle:
    font: Path
    font_size: float
    paints: tuple[Paint, ...]
    background: str
    foreground: str
    line_width: float
    pixels_per_unit: float

    def get_paint(self, index: int) -> Paint:
        """Return colour `index`. One that repeats an earlier colour has no name."""
        paint = self.paints[index % len(self.paints)]
        return paint if index < len(self.paints) else Paint(paint.code, None)


def choose_style(spec: DiagramSpec, context: RenderContext) -> PlotStyle:
    """Return a random style for `spec`. Its font is smaller in each further attempt."""
    random = context.random
    texts = [spec.title, spec.label_axis, spec.value_axis, *spec.labels, *spec.series]
    texts += [cell for row in spec.cells for cell in row]
    max_font_size = max(MAX_FONT_SIZE - context.attempt * 1.5, MIN_FONT_SIZE)
    return PlotStyle(
        font=choose_font(context, "".join(texts)),
        font_size=random.uniform(max(max_font_size - 6, MIN_FONT_SIZE), max_font_size),
        paints=choose_paints(context),
        background=choose_background(context),
        foreground=random.choice(("#000000", "#000000", "#231f20", "#333333", "#1c2a44")),
        line_width=random.uniform(1.0, 2.0),
        pixels_per_unit=max(context.resolution / CANVAS_SIDE, 1) * random.choice((1, 1, 1.25)),
    )
