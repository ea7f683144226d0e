"""Text as glyph outlines, so that its box is exact at any scale and no markup is parsed."""

import textwrap
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from threading import Lock
from typing import Literal, NamedTuple

import numpy as np
from matplotlib.ft2font import FT2Font, LoadFlags
from matplotlib.path import Path as VectorPath

from scigram.images.bounding_box import BoundingBox

Alignment = Literal["left", "centre", "right"]
ALIGNMENT_FRACTIONS = {"left": 0.0, "centre": 0.5, "right": 1.0}
LINE_HEIGHT = 1.16
BASELINE = 0.88  # from the top of a line
OUTLINE_SIZE = 256  # the font size in pixels at which FreeType returns the outlines
FREETYPE_LOCK = Lock()  # a font has one slot for the glyph that it last loaded


class Glyphs(NamedTuple):
    vertices: np.ndarray  # relative to the start of the baseline; y points down
    codes: np.ndarray
    advance: float


class TextBlock(NamedTuple):
    """Wrapped text. `width` and `height` are the space reserved for it, which may be larger."""

    text: str
    lines: tuple[Glyphs, ...]
    size: float  # of the font
    width: float
    height: float

    def get_box(self, x: float, y: float) -> BoundingBox:
        """Return the reserved space, centred on (`x`, `y`)."""
        half_width, half_height = self.width / 2, self.height / 2
        return BoundingBox(x - half_width, y - half_height, x + half_width, y + half_height)

    def build_path(self, x: float, y: float, alignment: Alignment) -> VectorPath:
        """Return the outlines of the lines, aligned within `get_box(x, y)`."""
        top = y - len(self.lines) * LINE_HEIGHT * self.size / 2
        vertices = []
        for index, line in enumerate(self.lines):
            indent = (self.width - line.advance * self.size) * ALIGNMENT_FRACTIONS[alignment]
            baseline = top + (index * LINE_HEIGHT + BASELINE) * self.size
            vertices.append(line.vertices * self.size + (x - self.width / 2 + indent, baseline))
        codes = np.concatenate([line.codes for line in self.lines])
        return VectorPath(np.concatenate(vertices), codes)


def lay_out_text(text: str, font: Path, max_characters: int, size: float = 1.0) -> TextBlock:
    """Return `text` wrapped at spaces into lines of about `max_characters` at most."""
    lines = tuple(_lay_out_line(font, line) for line in _wrap_text(text, max_characters))
    width = max(line.advance for line in lines) * size
    return TextBlock(text, lines, size, width, len(lines) * LINE_HEIGHT * size)


@lru_cache(maxsize=256)
def _wrap_text(text: str, max_characters: int) -> list[str]:
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    if len(text) <= max_characters:
        return [text]
    width = max(max_characters, *map(len, text.split()))
    return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)


@lru_cache(maxsize=256)
def _lay_out_line(font: Path, line: str) -> Glyphs:
    glyphs = [_load_glyph(str(font), character) for character in line or " "]
    starts = np.cumsum([0, *(glyph.advance for glyph in glyphs)])
    vertices = np.concatenate([glyph.vertices for glyph in glyphs])
    vertices[:, 0] += np.repeat(starts[:-1], [len(glyph.codes) for glyph in glyphs])
    return Glyphs(vertices, np.concatenate([glyph.codes for glyph in glyphs]), float(starts[-1]))


@cache
def _open_font(path: str) -> FT2Font:
    font = FT2Font(path)
    font.set_size(OUTLINE_SIZE, 72)
    return font


@cache
def _load_glyph(path: str, character: str) -> Glyphs:
    with FREETYPE_LOCK:
        font = _open_font(path)
        glyph = font.load_char(ord(character), LoadFlags.NO_HINTING)
        vertices, codes = font.get_path()
    # The vertex of a CLOSEPOLY is a placeholder, which must not enlarge the bounding box.
    vertices[codes == VectorPath.CLOSEPOLY] = vertices[:1]
    advance = glyph.linearHoriAdvance / 65536 / OUTLINE_SIZE
    return Glyphs(vertices * (1, -1) / OUTLINE_SIZE, codes, advance)
