"""Keeps a scene graph's coordinates in step with a scaled or translated image."""

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Point, SceneGraph


def transform_graph(
    graph: SceneGraph, scale: float, offset: Point, size: tuple[int, int]
) -> SceneGraph:
    """Return `graph` scaled by `scale` and then translated by `offset`, in an image of `size`."""
    offset_x, offset_y = offset

    def transform_point(x: float, y: float) -> Point:
        return round(float(x * scale + offset_x), 1), round(float(y * scale + offset_y), 1)

    def transform_box(box: BoundingBox | None) -> BoundingBox | None:
        return box and BoundingBox(*transform_point(*box[:2]), *transform_point(*box[2:]))

    nodes = []
    for node in graph.nodes:
        boxes = {"bbox": transform_box(node.bbox), "shape_bbox": transform_box(node.shape_bbox)}
        anchor = node.anchor and transform_point(*node.anchor)
        nodes.append(node.model_copy(update={**boxes, "anchor": anchor}))
    edges = [
        edge.model_copy(update={"points": tuple(transform_point(x, y) for x, y in edge.points)})
        for edge in graph.edges
    ]
    marks = [mark.model_copy(update={"bbox": transform_box(mark.bbox)}) for mark in graph.marks]
    elements = {"nodes": tuple(nodes), "edges": tuple(edges), "marks": tuple(marks)}
    return graph.model_copy(update={"width": size[0], "height": size[1], **elements})
