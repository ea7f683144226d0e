"""The labels of links: beside each line, on it, or in a legend."""

from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np
import shapely

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Point
from scigram.scene_graphs.rendering.context import RenderError
from scigram.scene_graphs.rendering.drawing.arrows import ArrowStyle, draw_arrow
from scigram.scene_graphs.rendering.drawing.canvas import Canvas
from scigram.scene_graphs.rendering.drawing.outlines import build_box_outline
from scigram.scene_graphs.rendering.drawing.palettes import Rgb
from scigram.scene_graphs.rendering.drawing.raster import Paint
from scigram.scene_graphs.rendering.drawing.text import TextBlock, lay_out_text

RIVAL_MARGINS = (1.3, 0.5)  # by which another line is farther from a label; the first is preferred
LABEL_POSITIONS = (0.5, 0.35, 0.65)  # as fractions of the link's length


def draw_link_labels(
    canvas: Canvas,
    blocks: dict[int, TextBlock],
    lines: list[shapely.LineString],
    obstacles: Iterable[shapely.Geometry],
    arrow: ArrowStyle,
    is_inline: bool,
) -> None:
    """Draw each of `blocks` at the line with its index, and nearer to it than to any other.

    If `is_inline`, a label interrupts its line.
    """
    occupied = list(obstacles)
    if is_inline:
        occupied += [
            shapely.line_interpolate_point(line, offset).buffer(arrow.head_width / 2, quad_segs=2)
            for line in lines
            for offset in (0.8 * arrow.head_length, -0.8 * arrow.head_length)
        ]
    clearance = 0 if is_inline else arrow.head_width / 2 + 0.05
    for index, block in blocks.items():
        others = lines[:index] + lines[index + 1 :]
        centres = _propose_centres(lines[index], block, clearance)
        for margin, centre in product(RIVAL_MARGINS, centres):
            box = shapely.box(*block.get_box(*centre))
            distance = shapely.distance(box, lines[index])
            is_nearest = not shapely.dwithin(box, others, distance + margin).any()
            is_free = distance >= 0.7 * clearance and not shapely.dwithin(box, occupied, 0.15).any()
            if is_nearest and is_free:
                break
        else:
            raise RenderError("text_overlap")
        if is_inline:
            patch = build_box_outline(block.get_box(*centre).pad(0.12), 0.2)
            canvas.draw_polygon(patch, Paint(canvas.style.background))
        canvas.draw_text(f"e{index}", block, centre, role="note")
        occupied.append(box)


def _propose_centres(
    line: shapely.LineString, block: TextBlock, clearance: float
) -> Iterator[Point]:
    """Yield centres at which `block` is `clearance` from `line`, or on it if that is 0."""
    for fraction in LABEL_POSITIONS:
        fractions = [fraction - 0.02, fraction + 0.02]
        points = shapely.line_interpolate_point(line, fractions, normalized=True)
        before, after = shapely.get_coordinates(points)
        normal = (after - before)[::-1] * (1, -1) / np.hypot(*(after - before))
        normal *= -1 if normal[1] > 0 else 1
        distance = np.abs(normal) @ (block.width / 2, block.height / 2) + clearance
        for sign in (1, -1) if clearance else (0,):
            yield tuple((before + after) / 2 + sign * distance * normal)


def draw_legend(canvas: Canvas, text: str, arrow: ArrowStyle, color: Rgb, directed: bool) -> None:
    """Draw a box under the diagram that says what all of its links mean."""
    style, bounds = canvas.style, canvas.bounds
    block = lay_out_text(text, style.font, 30, 0.9)
    length, height = arrow.head_length + 1.2, max(block.height, arrow.head_width)
    width = length + 0.5 + block.width
    left = canvas.context.random.choice((bounds.left + 0.4, bounds.right - width - 0.4))
    box = BoundingBox(left, bounds.bottom + 1.2, left + width, bounds.bottom + 1.2 + height)
    y = box.centre[1]
    canvas.draw_polygon(build_box_outline(box.pad(0.4)), Paint(stroke=style.foreground, width=0.05))
    draw_arrow(canvas, np.array([(left, y), (left + length, y)]), arrow, color, directed)
    canvas.draw_text("legend", block, (box.right - block.width / 2, y), role="note")
