"""The fonts of rendered diagrams. They come from Python packages, so every machine has them."""

import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from matplotlib.ft2font import FT2Font

from scigram.scene_graphs.rendering.context import RenderContext, RenderError

MATPLOTLIB_FONTS = "mpl-data/fonts/ttf"
# Package and path. Plain sans-serif fonts are the most frequent, as in textbooks.
TRAINING_FONTS = (
    ("font_roboto", "files/Roboto-Regular.ttf"),
    ("font_roboto", "files/Roboto-Medium.ttf"),
    ("font_roboto", "files/Roboto-Bold.ttf"),
    ("font_roboto", "files/Roboto-Italic.ttf"),
    ("font_source_sans_pro", "files/SourceSansPro-Regular.ttf"),
    ("font_source_sans_pro", "files/SourceSansPro-Semibold.ttf"),
    ("matplotlib", f"{MATPLOTLIB_FONTS}/DejaVuSans.ttf"),
    ("matplotlib", f"{MATPLOTLIB_FONTS}/DejaVuSans-Bold.ttf"),
    ("matplotlib", f"{MATPLOTLIB_FONTS}/DejaVuSansMono.ttf"),
    ("matplotlib", f"{MATPLOTLIB_FONTS}/DejaVuSerif.ttf"),
    ("matplotlib", f"{MATPLOTLIB_FONTS}/STIXGeneral.ttf"),
    ("matplotlib", f"{MATPLOTLIB_FONTS}/STIXGeneralBol.ttf"),
)
HELD_OUT_FONTS = (
    ("font_hanken_grotesk", "files/HankenGrotesk-Regular.otf"),
    ("font_hanken_grotesk", "files/HankenGrotesk-Bold.otf"),
    ("font_source_serif_pro", "files/SourceSerifPro-Regular.otf"),
    ("font_source_serif_pro", "files/SourceSerifPro-Semibold.otf"),
)


@cache
def get_font_path(package: str, relative_path: str) -> Path:
    spec = find_spec(package)
    assert spec and spec.origin, package
    return Path(spec.origin).parent / relative_path


@cache
def read_characters(font: Path) -> frozenset[str]:
    """Return the characters that `font` has a glyph for, less those written right to left."""
    characters = map(chr, FT2Font(str(font)).get_charmap())
    return frozenset(c for c in characters if unicodedata.bidirectional(c) not in ("R", "AL"))


def choose_font(context: RenderContext, text: str = "") -> Path:
    """Return the file of a random font that has a glyph for each character of `text`."""
    fonts = HELD_OUT_FONTS if context.held_out_style else TRAINING_FONTS
    characters = set("".join(text.split()))
    paths = [get_font_path(*font) for font in fonts]
    paths = [path for path in paths if characters <= read_characters(path)]
    if not paths:
        raise RenderError("missing_glyph")
    return context.random.choice(paths)
