"""Inpainting of labels, and drawing of the letter markers that replace them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from scigram.images.bounding_box import BoundingBox, compute_enclosing_box
from scigram.scene_graphs.parsing.inpainting import inpaint_box

SUPERSAMPLING = 4  # the scale at which lines and markers are drawn, for antialiasing


def paint(image: Image.Image, masks: Sequence[Mapping[str, Any]]) -> Image.Image:
    """Return a copy of `image` with `masks` applied.

    Each mask's `wipe` box is inpainted, its `letter` is drawn in its `badge` box, and its `leader`,
    if any, is extended to that box.
    """
    painted = image.copy()
    for mask in masks:
        inpaint_box(painted, BoundingBox(*mask["wipe"]))
    for mask in masks:
        box = BoundingBox(*mask["badge"])
        if mask["leader"]:
            _extend_leader(painted, box, **mask["leader"])
        marker = _draw_marker(mask["letter"], int(box.width))
        painted.paste(marker, _get_corner(box), marker)
    return painted


def _get_corner(box: BoundingBox) -> tuple[int, int]:
    return int(box.left), int(box.top)


def _extend_leader(
    image: Image.Image, marker: BoundingBox, x: float, y: float, width: float, colour: str
) -> None:
    area = compute_enclosing_box([marker, BoundingBox.from_centre(x, y, 2)]).pad_pixels(width + 1)
    line = Image.new("L", (int(area.width * SUPERSAMPLING), int(area.height * SUPERSAMPLING)))
    ends = (np.array([(x, y), marker.centre]) - area[:2]) * SUPERSAMPLING
    ImageDraw.Draw(line).line(ends.ravel().tolist(), 255, round(width * SUPERSAMPLING))
    image.paste(colour, _get_corner(area), line.reduce(SUPERSAMPLING))


def _draw_marker(letter: str, side: int) -> Image.Image:
    scaled_side = side * SUPERSAMPLING
    marker = Image.new("RGBA", (scaled_side, scaled_side))
    draw = ImageDraw.Draw(marker)
    draw.rounded_rectangle(
        (0, 0, scaled_side - 1, scaled_side - 1),
        scaled_side / 5,
        "white",
        "black",
        scaled_side // 20,
    )
    font = ImageFont.load_default(0.8 * scaled_side)
    left, top, right, bottom = font.getbbox(letter)
    corner = ((scaled_side - left - right) / 2, (scaled_side - top - bottom) / 2)
    draw.text(corner, letter, "black", font, stroke_width=scaled_side / 60)
    return marker.resize((side, side), Image.Resampling.LANCZOS)
