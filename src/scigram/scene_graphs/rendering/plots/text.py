"""Measuring, wrapping and formatting the text of plots."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from matplotlib import path as paths
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextToPath
from matplotlib.transforms import Affine2D
from PIL import ImageFont

from scigram.scene_graphs.rendering.context import RenderError
from scigram.scene_graphs.rendering.plots.style import PlotStyle

LINE_HEIGHT = 1.2  # in font sizes
BASELINE = 0.93  # below the top of a line, in font sizes
REFERENCE_SIZE = 1000  # so large that hinting does not change widths


class TextBlock(NamedTuple):
    lines: tuple[str, ...]
    font_size: float
    width: float
    height: float


@lru_cache(maxsize=32)
def load_font(path: Path) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, REFERENCE_SIZE, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=4096)
def measure_width(text: str, font: Path) -> float:
    """Return the width of `text`, in font sizes."""
    return load_font(font).getlength(text) / REFERENCE_SIZE


@lru_cache(maxsize=1024)
def build_line_outline(line: str, font: Path) -> paths.Path:
    """Return the glyphs of `line`, never parsed as mathtext, in font sizes with y downwards."""
    converter = TextToPath()
    vertices, codes = converter.get_text_path(FontProperties(fname=font), line, ismath=False)
    scale = 1 / converter.FONT_SCALE
    return paths.Path(vertices, codes).transformed(Affine2D().scale(scale, -scale))


def build_outline(block: TextBlock, font: Path, alignment: float) -> paths.Path:
    """Return the glyphs of `block` from its top left. `alignment` is 0 for left and 1 for right."""
    outlines = []
    for index, line in enumerate(block.lines):
        indent = (block.width / block.font_size - measure_width(line, font)) * alignment
        placement = Affine2D().translate(indent, index * LINE_HEIGHT + BASELINE)
        outlines.append(
            build_line_outline(line, font).transformed(placement.scale(block.font_size))
        )
    return paths.Path.make_compound_path(*outlines)


def wrap_text(
    text: str, style: PlotStyle, max_width: float = 500, max_lines: int = 3, scale: float = 1
) -> TextBlock:
    """Return `text` in lines of at most `max_width`, at `scale` times the style's font size."""
    size = style.font_size * scale
    lines: list[str] = []
    for word in text.split():
        if lines and measure_width(f"{lines[-1]} {word}", style.font) * size <= max_width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    width = max((measure_width(line, style.font) * size for line in lines), default=0)
    if width > max_width or len(lines) > max_lines:
        raise RenderError("does_not_fit")
    return TextBlock(tuple(lines), size, width, len(lines) * size * LINE_HEIGHT)


def measure_blocks(blocks: Iterable[TextBlock]) -> tuple[float, float]:
    """Return the largest width and the largest height of `blocks`."""
    sizes = [(0.0, 0.0)] + [(block.width, block.height) for block in blocks]
    return max(width for width, _ in sizes), max(height for _, height in sizes)


def format_number(value: float) -> str:
    """Return `value` without trailing zeros or floating-point error."""
    return f"{value + 0.0:.10g}"
