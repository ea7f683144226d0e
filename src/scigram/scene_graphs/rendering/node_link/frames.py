"""The frames around groups of nodes."""

from collections.abc import Iterator

import numpy as np
import shapely

from scigram.images.bounding_box import BoundingBox, compute_enclosing_box
from scigram.scene_graphs.graph import Point
from scigram.scene_graphs.rendering.context import RenderError
from scigram.scene_graphs.rendering.drawing.canvas import Canvas
from scigram.scene_graphs.rendering.drawing.outlines import build_box_outline
from scigram.scene_graphs.rendering.drawing.palettes import mix_colors
from scigram.scene_graphs.rendering.drawing.raster import Paint
from scigram.scene_graphs.rendering.drawing.text import TextBlock, lay_out_text
from scigram.scene_graphs.spec import DiagramSpec

FRAME_PADDING = 0.6


def draw_frames(
    canvas: Canvas, spec: DiagramSpec, polygons: np.ndarray, lines: list[shapely.LineString]
) -> list[shapely.Geometry]:
    """Draw a frame around each group, and return the frames' outlines and text boxes."""
    random, style = canvas.context.random, canvas.style
    is_dashed, radius = random.random() < 0.4, random.choice((0, 0.7))
    obstacles: list[shapely.Geometry] = []
    frames: list[shapely.Polygon] = []
    for index, group in enumerate(spec.groups):
        if not group.members:
            continue
        content = BoundingBox(*shapely.total_bounds(polygons[list(group.members)]))
        block = lay_out_text(group.text, style.heading_font, max(14, int(content.width * 1.8)))
        others = [*np.delete(polygons, group.members), *frames]
        for box, centre in _propose_frames(content, block):
            frame, text_box = shapely.box(*box), shapely.box(*block.get_box(*centre))
            is_crossed = shapely.dwithin(text_box, lines, 0.45).any()
            if not (is_crossed or shapely.dwithin(frame, others, 0.2).any()):
                break
        else:
            raise RenderError("frame_overlap")
        color = style.swatches[-1 - index % len(style.swatches)].rgb
        fill, stroke = (
            mix_colors(style.background, color, 0.13),
            mix_colors(color, style.foreground, 0.4),
        )
        paint = Paint(fill, stroke, style.line_width, is_dashed)
        canvas.draw_polygon(build_box_outline(box, radius), paint, is_behind=True)
        canvas.draw_text(
            f"g{index}", block, centre, role="group", shape="rectangle", shape_bbox=box
        )
        frames.append(frame)
        obstacles += [frame.exterior, text_box]
    return obstacles


def _propose_frames(content: BoundingBox, block: TextBlock) -> Iterator[tuple[BoundingBox, Point]]:
    """Yield frames around `content`, each with the centre of its heading."""
    left, top, right, bottom = content
    half_width, distance = block.width / 2, block.height / 2 + 0.35
    middle = (left + right) / 2
    aside = half_width + 0.7  # clear of a line that enters the frame at its middle
    for x in (middle, left + half_width, right - half_width, middle - aside, middle + aside):
        for y in (top - distance, bottom + distance):
            text = block.get_box(x, y)
            box = compute_enclosing_box((content, text))
            yield box.pad(FRAME_PADDING), (x, y)
