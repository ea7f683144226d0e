"""Colours, each with the name that a reader would give it."""

from typing import NamedTuple

from PIL.ImageColor import getrgb

from scigram.scene_graphs.graph import Color
from scigram.scene_graphs.rendering.context import RenderContext

Rgb = tuple[float, float, float]  # from 0 to 1
WHITE: Rgb = (1.0, 1.0, 1.0)
BLACK: Rgb = (0.0, 0.0, 0.0)
NAMES: tuple[Color, ...] = (
    *("red", "orange", "yellow", "green", "blue"),
    *("purple", "pink", "brown", "gray"),
)
# A colour for each of NAMES.
TRAINING_PALETTES = (
    "d62728 ff8c1a f7df2e 2ca02c 1f6fc4 8a4fbf f58fc4 85522b 8c8c8c",
    "e02424 f78c1e ffe433 43b049 2f7fe0 7b3fb0 ff9ecb 7a4a21 9a9a9a",
    "c4302b ee8a2a f0dc4a 4f9d4a 3b74b8 8558a8 f09ac0 8a5a34 858585",
    "cc1111 ff9124 fae412 1e8c3a 1c56c9 7d2fa8 fa8cc0 74451f a0a0a0",
)
HELD_OUT_PALETTES = (
    "d93a3a f59433 f5e356 5cb85c 4a90d9 9457c9 f7a3cf 8f5f3a 949494",
    "b81d24 f0800f ebd820 2d8a45 2a5caa 6f3a9c ee86ba 6e4423 7d7d7d",
)
TRAINING_BACKGROUNDS = (
    *["ffffff"] * 12,
    "fbf7ec",
    "eef5fb",
    "f1f7ee",
    "f3f3f3",
    "fffbe3",
    "1c2433",
)
HELD_OUT_BACKGROUNDS = (*["fefefe"] * 8, "f7f0f7", "eaf7f5", "f6efe8", "26221f")
# The fraction of white in a pale tone. Pale red and pale brown have no unambiguous name.
PALE_FRACTIONS: dict[Color, float] = {
    "orange": 0.35,
    "yellow": 0.45,
    "green": 0.6,
    "blue": 0.62,
    "purple": 0.55,
    "pink": 0.4,
    "gray": 0.55,
}


class Swatch(NamedTuple):
    name: Color | None
    rgb: Rgb


def choose_swatches(context: RenderContext) -> list[Swatch]:
    """Return the colours of a random palette, in random order."""
    palettes = HELD_OUT_PALETTES if context.held_out_style else TRAINING_PALETTES
    colors = map(parse_color, context.random.choice(palettes).split())
    swatches = [Swatch(name, rgb) for name, rgb in zip(NAMES, colors, strict=True)]
    context.random.shuffle(swatches)
    return swatches


def choose_background(context: RenderContext) -> Rgb:
    backgrounds = HELD_OUT_BACKGROUNDS if context.held_out_style else TRAINING_BACKGROUNDS
    return parse_color(context.random.choice(backgrounds))


def lighten_swatches(swatches: list[Swatch]) -> list[Swatch]:
    """Return the pale tones of those `swatches` that keep their name when pale."""
    return [
        Swatch(name, mix_colors(rgb, WHITE, PALE_FRACTIONS[name]))
        for name, rgb in swatches
        if name and name in PALE_FRACTIONS
    ]


def parse_color(hex_digits: str) -> Rgb:
    red, green, blue = getrgb(f"#{hex_digits}")[:3]
    return red / 255, green / 255, blue / 255


def mix_colors(color: Rgb, other: Rgb, fraction: float) -> Rgb:
    """Return `color` with `fraction` of `other` in it."""
    red, green, blue = (a + (b - a) * fraction for a, b in zip(color, other, strict=True))
    return red, green, blue


def compute_luma(color: Rgb) -> float:
    return 0.299 * color[0] + 0.587 * color[1] + 0.114 * color[2]


def select_text_color(background: Rgb) -> Rgb:
    """Return white or near black, whichever has more contrast on `background`."""
    return WHITE if compute_luma(background) < 0.52 else (0.05, 0.05, 0.05)
