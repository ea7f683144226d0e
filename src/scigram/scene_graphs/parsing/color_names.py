"""The name of a colour, where it has only one."""

import colorsys

import numpy as np

from scigram.scene_graphs.graph import Color

# In degrees. A hue between two ranges has no unambiguous name.
HUE_RANGES: dict[Color, tuple[int, int]] = {
    "red": (-10, 8),
    "orange": (22, 38),
    "yellow": (48, 63),
    "green": (80, 155),
    "blue": (192, 240),
    "purple": (260, 295),
    "pink": (318, 349),
}


def name_color(rgb: np.ndarray) -> Color | None:
    """Return the name of the colour `rgb`, or None if people would disagree on it."""
    hue, saturation, value = colorsys.rgb_to_hsv(*(rgb / 255).tolist())
    if value < 0.15:
        return "black"
    if saturation < 0.04:
        return "white" if value > 0.97 else "gray" if 0.35 < value < 0.87 else None
    degrees = (hue * 360 + 10) % 360 - 10
    name = next((name for name, (low, high) in HUE_RANGES.items() if low <= degrees <= high), None)
    min_saturation = {"red": 0.6, "orange": 0.45, "yellow": 0.3}.get(str(name), 0.17)
    min_value = 0.85 if name in ("orange", "yellow", "pink") else 0.45
    return name if saturation >= min_saturation and value >= min_value else None
