"""The legibility checks that every drawing passes, whichever renderer drew it."""

from itertools import combinations

import shapely

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Node, SceneGraph
from scigram.scene_graphs.rendering.context import Drawing, RenderError

MIN_TEXT_HEIGHT = 4.5  # pixels at the student's resolution: the x-height of a 10 px font
MIN_CONTRAST = 70  # between the lightest and the darkest luma in a text box, of 255
TOLERANCE = 1  # pixels


def check_drawing(drawing: Drawing, resolution: int) -> None:
    """Raise `RenderError` if a text of `drawing` is illegible at `resolution`."""
    image, graph = drawing
    nodes = [node for node in graph.nodes if node.text.strip()]
    bounds = BoundingBox(0, 0, *image.size).pad(TOLERANCE)
    if not all(bounds.contains(node.bbox) for node in nodes):
        raise RenderError("text_clipped")
    boxes = [node.bbox.pad(-TOLERANCE) for node in nodes]
    if any(first.overlaps(second) for first, second in combinations(boxes, 2)):
        raise RenderError("text_overlap")
    if _has_line_across_text(graph):
        raise RenderError("line_crosses_text")
    for node in nodes:
        if not any(map(str.isalnum, node.text)):  # a dash or a dot is small in any font
            continue
        if _estimate_text_height(node) * resolution / max(image.size) < MIN_TEXT_HEIGHT:
            raise RenderError("text_too_small")
        darkest, lightest = image.crop(node.bbox.pad(TOLERANCE)).convert("L").getextrema()
        if lightest - darkest < MIN_CONTRAST:  # type: ignore[operator]
            raise RenderError("low_contrast")


def _estimate_text_height(node: Node) -> float:
    """Return the side of the text box that is across the text, which may be rotated."""
    sides = node.bbox.width, node.bbox.height
    return min(sides) if len(node.text) > 3 else max(sides)


def _has_line_across_text(graph: SceneGraph) -> bool:
    """Return True if an edge passes through a text other than its own label."""
    edges = [edge for edge in graph.edges if len(edge.points) > 1]
    if not (edges and graph.nodes):
        return False
    boxes = shapely.box(*zip(*(node.bbox.pad(-TOLERANCE) for node in graph.nodes), strict=True))
    for edge in edges:
        is_crossed = shapely.intersects(shapely.linestrings(edge.points), boxes)
        for node, crossed in zip(graph.nodes, is_crossed, strict=True):
            if crossed and node.text and not (node.role == "note" and node.text == edge.text):
                return True
    return False
