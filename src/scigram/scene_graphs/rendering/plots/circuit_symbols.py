"""Circuit symbols: schemdraw's geometry, drawn on a plot's canvas."""

from collections.abc import Sequence
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.rendering.plots.canvas import CENTER, Canvas, align_block
from scigram.scene_graphs.rendering.plots.circuit_layout import Placement
from scigram.scene_graphs.rendering.plots.text import build_outline, wrap_text
from scigram.scene_graphs.rendering.plots.vocabulary import VOCABULARY, has_any_word

# The classes of `schemdraw.elements`: the IEEE symbol, then the IEC symbol.
ELEMENT_NAMES = {
    "battery": ("Battery", "Battery"),
    "cell": ("BatteryCell", "BatteryCell"),
    "resistor": ("ResistorIEEE", "ResistorIEC"),
    "lamp": ("Lamp", "Lamp2"),
    "switch": ("Switch", "Switch"),
    "capacitor": ("Capacitor", "Capacitor"),
    "inductor": ("Inductor2", "Inductor"),
    "diode": ("Diode", "Diode"),
    "fuse": ("FuseUS", "FuseIEC"),
    "ammeter": ("MeterA", "MeterA"),
    "voltmeter": ("MeterV", "MeterV"),
    "motor": ("Source", "Source"),
}
LETTERS = {"ammeter": "A", "voltmeter": "V", "motor": "M"}
DEFAULT_KINDS = ("resistor", "resistor", "lamp", "lamp", "switch", "capacitor", "motor", "inductor")


class Symbol(NamedTuple):
    """Paths in schemdraw's units, between terminals at x = 0 and x = `length`."""

    outlines: list[Path]
    length: float


def choose_kinds(labels: Sequence[str], random: Random) -> list[str]:
    """Return the symbol that each label names. Other labels get a source, then random symbols."""
    symbols = VOCABULARY["circuit_symbols"].items()
    kinds = [
        next((kind for kind, words in symbols if has_any_word(label, words)), "")
        for label in labels
    ]
    unnamed = [index for index, kind in enumerate(kinds) if not kind]
    if unnamed and not {"battery", "cell"} & set(kinds):
        kinds[random.choice(unnamed)] = "battery"
    return [kind or random.choice(DEFAULT_KINDS) for kind in kinds]


@cache
def load_symbol(element_name: str) -> Symbol:
    from schemdraw import elements, segments  # slow to import, since it loads pyplot

    outlines, terminals = [], []
    for segment in getattr(elements, element_name)().segments:
        if isinstance(segment, segments.Segment):
            outlines.append(Path(segment.path))
            terminals += [x for x, y in segment.path if abs(y) < 1e-6]
        elif isinstance(segment, segments.SegmentPoly):
            outlines.append(Path([*segment.verts, segment.verts[0]]))
        elif isinstance(segment, segments.SegmentCircle):
            outlines.append(Path.circle(segment.center, segment.radius))
        elif isinstance(segment, segments.SegmentArc):
            placement = Affine2D().scale(segment.width / 2).translate(*segment.center)
            outlines.append(Path.arc(segment.theta1, segment.theta2).transformed(placement))
    return Symbol(outlines, max(terminals))


def draw_symbol(
    canvas: Canvas, kind: str, placement: Placement, size: float, color: str, uses_iec: bool
) -> BoundingBox:
    """Draw the symbol of `kind` with its two leads, and return the box of the symbol."""
    symbol = load_symbol(ELEMENT_NAMES[kind][uses_iec])
    transform = Affine2D().translate(-symbol.length / 2, 0).scale(size, -size)
    transform.rotate_deg(90 * placement.is_vertical).translate(*placement.centre)
    width = canvas.style.line_width + 0.6
    first, last = transform.transform([(0, 0), (symbol.length, 0)])
    canvas.draw_line([placement.start, first], color, width=width)
    canvas.draw_line([last, placement.end], color, width=width)
    outlines = [outline.transformed(transform) for outline in symbol.outlines]
    for outline in outlines:
        canvas.draw_path(outline, stroke=color, width=width)
    if kind in LETTERS:  # a part of the symbol, so it has no node
        letter = wrap_text(LETTERS[kind], canvas.style, scale=1.2)
        offset = Affine2D().translate(*align_block(letter, placement.centre, CENTER)[:2])
        canvas.draw_path(build_outline(letter, canvas.style.font, 0).transformed(offset), color)
    vertices = np.concatenate([outline.vertices for outline in outlines])
    return BoundingBox(*np.nanmin(vertices, axis=0), *np.nanmax(vertices, axis=0))
