"""Collects a diagram's shapes and scene graph in em units, and scales both to an image."""

from typing import Any

import numpy as np
from matplotlib.path import Path
from numpy.typing import ArrayLike

from scigram.images.bounding_box import BoundingBox, compute_enclosing_box
from scigram.scene_graphs.graph import DiagramType, Node, Point, SceneGraph
from scigram.scene_graphs.rendering.context import Drawing, RenderContext, RenderError
from scigram.scene_graphs.rendering.coordinates import transform_graph
from scigram.scene_graphs.rendering.drawing.outlines import compute_bounds
from scigram.scene_graphs.rendering.drawing.palettes import BLACK, Rgb, mix_colors
from scigram.scene_graphs.rendering.drawing.raster import Paint, rasterize_paths
from scigram.scene_graphs.rendering.drawing.style import Style
from scigram.scene_graphs.rendering.drawing.text import Alignment, TextBlock

# The minimum size of a label's font in pixels at the student's resolution, by compactness.
MIN_FONT_SIZES = (13, 13, 12.5, 12.5, 12, 12, 12, 11.5, 11.5, 11)
MIN_EASY_FONT_SIZE = 18
MAX_FONT_SIZE = 46
MAX_ASPECT_RATIO = 3.0
MARGIN = 0.5


class Canvas:
    """An unbounded surface. Text is painted last, over all shapes."""

    def __init__(self, style: Style, context: RenderContext) -> None:
        self.style, self.context = style, context
        self.nodes: list[Node] = []
        self._shapes: list[tuple[Path, Paint]] = []
        self._texts: list[tuple[Path, Paint]] = []
        self._boxes: list[BoundingBox] = []

    @property
    def bounds(self) -> BoundingBox:
        self._boxes = [compute_enclosing_box(self._boxes)]
        return self._boxes[0]

    def reserve_box(self, box: BoundingBox) -> None:
        """Include `box` in the image, whether or not anything is drawn in it."""
        self._boxes.append(box)

    def draw_polygon(self, points: ArrayLike, paint: Paint, is_behind: bool = False) -> None:
        vertices = np.asarray(points, float)
        path = Path(np.concatenate([vertices, vertices[:1]]), closed=True)
        self._shapes.insert(0 if is_behind else len(self._shapes), (path, paint))
        self.reserve_box(compute_bounds(vertices))

    def draw_line(self, points: ArrayLike, paint: Paint) -> None:
        vertices = np.asarray(points, float)
        self._shapes.append((Path(vertices), paint))
        self.reserve_box(compute_bounds(vertices))

    def draw_text(
        self,
        node_id: str,
        block: TextBlock,
        centre: Point,
        text_color: Rgb | None = None,
        alignment: Alignment = "centre",
        **fields: Any,
    ) -> None:
        """Draw `block`, and add its node, with `fields`, to the scene graph."""
        path = block.build_path(*centre, alignment)
        if not len(path):
            raise RenderError("missing_glyph")
        self._texts.append((path, Paint(fill=text_color or self.style.foreground)))
        self.reserve_box(block.get_box(*centre))
        bbox = compute_bounds(np.asarray(path.vertices))
        self.nodes.append(Node(id=node_id, text=block.text, bbox=bbox, **fields))

    def create_paint(self, fill: Rgb, is_shaded: bool = True) -> Paint:
        """Return the style's paint for a shape of the colour `fill`, with a darker outline."""
        shading = self.style.shading if is_shaded else None
        return Paint(fill, mix_colors(fill, BLACK, 0.45), self.style.line_width, shading=shading)

    @property
    def max_extent(self) -> float:
        """The longest side of a diagram whose labels are large enough for the student."""
        compactness = self.style.compactness
        min_size = MIN_FONT_SIZES[min(compactness, len(MIN_FONT_SIZES) - 1)]
        if self.style.is_easy and compactness < len(MIN_FONT_SIZES):
            min_size = MIN_EASY_FONT_SIZE
        return self.context.resolution / min_size - 2 * MARGIN

    def check_font_size(self, bounds: BoundingBox) -> None:
        """Raise `RenderError` if the labels are too small in an image that holds `bounds`."""
        if max(bounds.width, bounds.height) > self.max_extent:
            raise RenderError("text_too_small")

    def build_drawing(self, diagram_type: DiagramType, **fields: Any) -> Drawing:
        """Return the image, and the scene graph of the drawn nodes and `fields`, in pixels."""
        random, resolution, bounds = self.context.random, self.context.resolution, self.bounds
        self.check_font_size(bounds)
        extent = np.array([bounds.width, bounds.height]) + 2 * MARGIN
        extent *= max(1, resolution / MAX_FONT_SIZE / extent.max())
        extent = np.maximum(extent, extent.max() / MAX_ASPECT_RATIO)
        scale = resolution * random.choice((1, random.uniform(0.9, 1.25))) / float(extent.max())
        width, height = (round(side * scale) for side in extent.tolist())
        offset = width / 2 - bounds.centre[0] * scale, height / 2 - bounds.centre[1] * scale
        background = [self.style.background] * 2
        if random.random() < 0.12:
            tint = mix_colors(self.style.background, self.style.swatches[-2].rgb, 0.16)
            background[random.randrange(2)] = tint
        size, paths = (width, height), self._shapes + self._texts
        image = rasterize_paths(paths, size, scale, offset, (background[0], background[1]))
        nodes = tuple(self.nodes)
        graph = SceneGraph(diagram_type=diagram_type, width=0, height=0, nodes=nodes, **fields)
        return Drawing(image, transform_graph(graph, scale, offset, size))
