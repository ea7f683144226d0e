"""The colours of plots, each with the name that a reader would give it."""

from typing import NamedTuple

from scigram.scene_graphs.graph import Color
from scigram.scene_graphs.rendering.context import RenderContext

COLOR_NAMES: tuple[Color, ...] = (
    "red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "gray",
)  # fmt: skip
# A palette has one RGB code for each of COLOR_NAMES.
TRAINING_PALETTES = (
    "#d62728 #ff7f0e #e8cf1c #2ca02c #1f77b4 #9467bd #f08fc8 #8c564b #7f7f7f",
    "#e41a1c #ff8c00 #f2d600 #4daf4a #377eb8 #8a45a8 #f781bf #96552a #999999",
    "#c0282d #ee8a2b #e6c829 #3d8b40 #2a4f9e #6a3d9a #ee8fb5 #75492a #6e7072",
    "#e5534b #f7a04a #edd84f #7cbf66 #62a0d8 #a382cc #f4a6c6 #a47652 #a8a8a8",
    "#ff0000 #ff9100 #f5dc00 #00a000 #0030f0 #8000b0 #ff85c0 #804000 #808080",
)
HELD_OUT_PALETTES = (
    "#b3121f #f07818 #dcc70a #1d7a45 #0a6ad0 #7a2fc0 #fa78b4 #6b4018 #8b9096",
    "#dc3c3c #fb9a29 #f0dc3c #5cb83a #3f8fe8 #9b59d0 #ffa3cf #9a6a3c #606468",
)
TRAINING_BACKGROUNDS = ("#ffffff",) * 5 + ("#f6f1dc", "#fdf6ec", "#eef4fa", "#f3f3f3")
HELD_OUT_BACKGROUNDS = ("#fefefc", "#eff7ee", "#f7f1f8")


class Paint(NamedTuple):
    code: str
    name: Color | None


def choose_paints(context: RenderContext) -> tuple[Paint, ...]:
    """Return the colours of a random palette, in a random order."""
    palettes = HELD_OUT_PALETTES if context.held_out_style else TRAINING_PALETTES
    paints = list(map(Paint, context.random.choice(palettes).split(), COLOR_NAMES, strict=True))
    context.random.shuffle(paints)
    return tuple(paints)


def choose_background(context: RenderContext) -> str:
    backgrounds = HELD_OUT_BACKGROUNDS if context.held_out_style else TRAINING_BACKGROUNDS
    return context.random.choice(backgrounds)


def lighten_color(code: str, white_fraction: float) -> str:
    """Return the RGB code of `code` mixed with white."""
    channels = (round(value + (255 - value) * white_fraction) for value in bytes.fromhex(code[1:]))
    return f"#{bytes(channels).hex()}"


def choose_text_color(background: str) -> str:
    """Return black or white, whichever contrasts more with the RGB code `background`."""
    red, green, blue = bytes.fromhex(background[1:])
    return "#000000" if 0.299 * red + 0.587 * green + 0.114 * blue > 135 else "#ffffff"
