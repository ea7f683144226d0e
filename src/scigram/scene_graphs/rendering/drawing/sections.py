"""The geometry of layered objects: strata, pyramids, rings, domes and wedges."""

from itertools import pairwise
from math import pi, tau
from random import Random
from typing import NamedTuple

import numpy as np

from scigram.scene_graphs.graph import Order
from scigram.scene_graphs.rendering.drawing import outlines

STEPS = np.linspace(-1, 1, 25)


class Section(NamedTuple):
    outlines: list[np.ndarray]  # of the layers in order; each is painted over the previous one
    centres: np.ndarray  # where a label inside each layer goes
    anchors: np.ndarray  # where a leader line from `side` ends
    order: Order
    side: str  # an arrangement of leader lines


def build_bands(kind: str, thicknesses: np.ndarray, width: float, random: Random) -> Section:
    """Return layers from top to bottom. `kind` is "flat", "strata", "pyramid" or "columns"."""
    levels = np.concatenate([[0], thicknesses.cumsum()])
    half_widths = np.full(len(levels), width / 2)
    if kind == "pyramid":
        half_widths = (
            width * 0.8 * np.interp(levels, (0, levels[-1]), (random.choice((0, 0.35)), 1))
        )
    phase, frequency = random.uniform(0, tau), random.uniform(1.5, 4)
    fold = np.sin(frequency * STEPS + phase) * random.uniform(0.1, 0.6)
    boundaries = []
    for level, half_width in zip(levels, half_widths, strict=True):
        wave = fold + 0.12 * np.sin(6 * STEPS + random.uniform(0, tau))
        boundaries.append(np.column_stack([STEPS * half_width, level + wave * (kind == "strata")]))
    shapes = [np.vstack([upper, lower[::-1]]) for upper, lower in pairwise(boundaries)]
    middles = np.array([(upper + lower) / 2 for upper, lower in pairwise(boundaries)])
    side = random.choice(("right", "right", "left", "columns"))
    columns = {"right": [20], "left": [4], "columns": [20, 4]}[side] * len(thicknesses)
    centres, anchors = middles[:, 12], middles[range(len(shapes)), columns[: len(shapes)]]
    if kind == "columns":
        anchors = middles[range(len(shapes)), ([20, 4] * len(shapes))[: len(shapes)]]
        shapes = [shape[:, ::-1] for shape in shapes]
        return Section(shapes, centres[:, ::-1], anchors[:, ::-1], "left_to_right", "rows")
    return Section(shapes, centres, anchors, "top_to_bottom", side)


def build_rings(kind: str, thicknesses: np.ndarray, random: Random) -> Section:
    """Return layers from the outside in. `kind` is "rings", "blob", "dome" or "wedge"."""
    radii = thicknesses[::-1].cumsum()[::-1] + thicknesses.mean() * 0.6
    middles = radii - thicknesses / 2
    stretch = np.array([random.choice((1, 1, random.uniform(0.85, 1.35))), 1])
    sign = random.choice((1, 1, -1))
    side, count = "right" if sign > 0 else "left", len(radii)
    if kind in ("dome", "wedge"):
        half_angle = pi / 2 if kind == "dome" else random.uniform(0.45, 0.8)
        outline = np.vstack([outlines.convert_polar(STEPS * half_angle - pi / 2), (0, 0)])
        angles = np.full(count, sign * half_angle * (0.25 if kind == "dome" else 0.5) - pi / 2)
    else:
        outline = (
            outlines.UNIT_CIRCLE if kind == "rings" else outlines.build_blob(2, 2, random, 0.1)
        )
        angles = np.linspace(-1.1, random.uniform(-0.6, 0.8), count)
        angles = angles if sign > 0 else pi - angles
        side = random.choice((side, "around"))

    def locate_points(angles: np.ndarray) -> np.ndarray:
        reach = 1.0
        if kind == "blob":
            reach = np.interp(angles, outlines.ANGLES, np.hypot(*outline.T), period=tau)
        return outlines.convert_polar(angles, middles * reach) * stretch

    shapes = [outline * radius * stretch for radius in radii]
    centres = locate_points(np.full(count, -pi / 2))
    return Section(shapes, centres, locate_points(angles), "outside_to_inside", side)
