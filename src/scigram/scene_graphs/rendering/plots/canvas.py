"""A drawing surface that records a scene graph node for each text that it draws.

Each element is drawn once, straight to the Agg renderer. A matplotlib `Axes` would spend most of
an image's time on creating ticks and on layout passes.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import DiagramType, Mark, Node, Point, Role, SceneGraph
from scigram.scene_graphs.rendering.context import Drawing
from scigram.scene_graphs.rendering.plots.style import CANVAS_SIDE, PlotStyle
from scigram.scene_graphs.rendering.plots.text import (
    TextBlock,
    build_outline,
)

Alignment = tuple[float, float]  # a point of a text, in fractions of its size
CENTER, LEFT, RIGHT, TOP, BOTTOM = (0.5, 0.5), (0.0, 0.5), (1.0, 0.5), (0.5, 0.0), (0.5, 1.0)
MARGIN = 12


class Canvas:
    """Arguments are in canvas units from the top left. The scene graph is in pixels."""

    def __init__(self, style: PlotStyle, aspect_ratio: float) -> None:
        self.style = style
        self.width = CANVAS_SIDE * min(aspect_ratio, 1)
        self.height = CANVAS_SIDE / max(aspect_ratio, 1)
        self.bounds = BoundingBox(0, 0, self.width, self.height)
        self.free_area = self.bounds.pad(-MARGIN)  # titles and legends take their space from it
        self.nodes: list[Node] = []
        self.marks: list[Mark] = []
        self.text_boxes: list[BoundingBox] = []
        self._scale = style.pixels_per_unit
        self._size = round(self.width * self._scale), round(self.height * self._scale)
        self._renderer = RendererAgg(*self._size, 72 * self._scale)  # so a point is a unit
        self._transform = Affine2D().scale(self._scale, -self._scale).translate(0, self._size[1])
        self.draw_box(self.bounds.pad(2), style.background)

    def draw_path(
        self,
        path: Path,
        fill: str | None = None,
        stroke: str | None = None,
        width: float = 1,
        dashes: Sequence[float] | None = None,
    ) -> None:
        context = self._renderer.new_gc()
        context.set_foreground(stroke or "none")
        context.set_linewidth(width if stroke else 0)
        context.set_capstyle("butt" if dashes else "projecting")
        context.set_snap(None if stroke else False)  # snapping would distort glyphs such as "E"
        context.set_dashes(0, dashes)
        self._renderer.draw_path(context, path, self._transform, to_rgba(fill) if fill else None)

    def draw_line(self, points: Sequence[Point], color: str | None = None, **options: Any) -> None:
        options.setdefault("width", self.style.line_width)
        self.draw_path(Path(points), stroke=color or self.style.foreground, **options)

    def draw_box(self, box: BoundingBox, fill: str | None = None, **options: Any) -> None:
        placement = Affine2D().scale(box.width, box.height).translate(box.left, box.top)
        self.draw_path(Path.unit_rectangle().transformed(placement), fill, **options)

    def draw_text(
        self,
        block: TextBlock,
        position: Point,
        alignment: Alignment = CENTER,
        role: Role = "note",
        node_id: str | None = None,
        is_rotated: bool = False,
        text_color: str | None = None,
        **node_fields: Any,
    ) -> BoundingBox:
        """Draw `block` as plain text, add its node, and return its box in canvas units."""
        box = align_block(block, position, alignment, is_rotated)
        if not block.lines:
            return box
        self.text_boxes.append(box)
        line_alignment = 1 - alignment[1] if is_rotated else alignment[0]
        outline = build_outline(block, self.style.font, line_alignment)
        placement = Affine2D().rotate_deg(-90 * is_rotated)
        placement.translate(box.left, box.bottom if is_rotated else box.top)
        self.draw_path(outline.transformed(placement), text_color or self.style.foreground)
        node_id = node_id or f"{role}-{len(self.nodes)}"
        text, bbox = " ".join(block.lines), self.convert_box(box)
        self.nodes.append(Node(id=node_id, text=text, bbox=bbox, role=role, **node_fields))
        return box

    def convert_box(self, box: BoundingBox) -> BoundingBox:
        """Return `box` in pixels."""
        return BoundingBox(*(round(side * self._scale, 1) for side in box))

    def convert_point(self, point: Point) -> Point:
        """Return `point` in pixels."""
        return round(point[0] * self._scale, 1), round(point[1] * self._scale, 1)

    def build_drawing(self, diagram_type: DiagramType, **graph_fields: Any) -> Drawing:
        image = Image.fromarray(np.asarray(self._renderer.buffer_rgba())).convert("RGB")
        graph = SceneGraph(
            diagram_type=diagram_type,
            width=image.width,
            height=image.height,
            nodes=tuple(self.nodes),
            marks=tuple(self.marks),
            **graph_fields,
        )
        return Drawing(image, graph)


def align_block(
    block: TextBlock, position: Point, alignment: Alignment, is_rotated: bool = False
) -> BoundingBox:
    """Return the box that `block` covers when its `alignment` point is at `position`."""
    width, height = (block.height, block.width) if is_rotated else (block.width, block.height)
    left, top = position[0] - width * alignment[0], position[1] - height * alignment[1]
    return BoundingBox(left, top, left + width, top + height)
