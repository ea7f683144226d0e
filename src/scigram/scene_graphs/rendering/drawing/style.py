"""The random choices that all elements of one diagram share."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path

from scigram.scene_graphs.rendering.context import RenderContext
from scigram.scene_graphs.rendering.drawing.palettes import (
    BLACK,
    Rgb,
    Swatch,
    choose_background,
    choose_swatches,
    compute_luma,
    mix_colors,
    select_text_color,
)
from scigram.scene_graphs.rendering.drawing.text import TextBlock, lay_out_text
from scigram.scene_graphs.rendering.fonts import choose_font
from scigram.scene_graphs.spec import DiagramSpec

MAX_EASY_LABEL_COUNT = 3
MAX_SPACIOUS_LABEL_COUNT = 6
DECORATION_CHARACTERS = "()0123456789.,-abcdABCD"


@dataclass(frozen=True)
class Style:
    font: Path
    heading_font: Path
    max_characters: int  # in a line of a label
    background: Rgb
    foreground: Rgb  # of text and lines on the background
    swatches: list[Swatch]
    line_width: float
    shading: str | None  # the gradient of fills: "linear" or "radial"
    is_easy: bool  # so few labels that text and arrows are drawn large
    compactness: int  # grows with each rejected attempt, and is higher for many labels

    @property
    def line_swatches(self) -> list[Swatch]:
        """The swatches in which a thin line is visible on the background."""
        luma = compute_luma(self.background)
        return [swatch for swatch in self.swatches if abs(compute_luma(swatch.rgb) - luma) > 0.36]


def choose_style(spec: DiagramSpec, context: RenderContext) -> Style:
    """Return a random style whose fonts have the glyphs of `spec`."""
    random = context.random
    texts = [*spec.labels, spec.title, spec.value_axis, DECORATION_CHARACTERS]
    texts += [link.text for link in spec.links] + [group.text for group in spec.groups]
    text = unicodedata.normalize("NFC", " ".join(texts))
    font, other_font = choose_font(context, text), choose_font(context, text)
    background, swatches = choose_background(context), choose_swatches(context)
    foreground = select_text_color(background)
    if compute_luma(background) > 0.5 and random.random() < 0.2:
        foreground = mix_colors(swatches[-1].rgb, BLACK, 0.7)
    compactness = context.attempt + max(0, len(spec.labels) - MAX_SPACIOUS_LABEL_COUNT)
    return Style(
        font=font,
        heading_font=random.choice((font, other_font)),
        max_characters=random.randint(*(12, 24) if compactness < 2 else (9, 15)),
        background=background,
        foreground=foreground,
        swatches=swatches,
        line_width=random.uniform(0.06, 0.14),
        shading=random.choice((None, None, None, "linear", "radial")),
        is_easy=len(spec.labels) <= MAX_EASY_LABEL_COUNT,
        compactness=compactness,
    )


def lay_out_labels(spec: DiagramSpec, style: Style) -> list[TextBlock]:
    """Return the labels to draw. Two that the edit swaps each reserve the space of both."""
    labels = spec.apply_edit().labels
    blocks = [lay_out_text(label, style.font, style.max_characters) for label in labels]
    if spec.edit and spec.edit.kind == "swap_labels":
        width = max(blocks[index].width for index in spec.edit.indexes)
        height = max(blocks[index].height for index in spec.edit.indexes)
        for index in spec.edit.indexes:
            blocks[index] = blocks[index]._replace(width=width, height=height)
    return blocks
