"""The edges of a figure's scene graph, with their confidence."""

from collections.abc import Sequence
from itertools import combinations

import cv2
import numpy as np

from scigram.images.drawing import VectorDrawing
from scigram.scene_graphs.graph import Edge, Node, SceneGraph
from scigram.scene_graphs.parsing.arrows.canvas import build_canvas
from scigram.scene_graphs.parsing.arrows.connectors import ARROW, Connector, find_connectors
from scigram.scene_graphs.parsing.arrows.edge_labels import find_adjacent_labels, join_across_labels
from scigram.scene_graphs.parsing.arrows.plausibility import assess_connectors
from scigram.scene_graphs.parsing.confidence import CONFIDENT, CONFIRMED, UNCERTAIN
from scigram.scene_graphs.parsing.shapes import Enclosure
from scigram.scene_graphs.parsing.vector.connectors import ConnectorFinder

MIN_SHAPE_GAP = 1.0  # in line heights; an arrowhead in a narrower gap is taken for the outlines


def add_edges(
    graph: SceneGraph,
    erased: np.ndarray,
    shapes: Sequence[Enclosure | None],
    line_height: float,
    drawing: VectorDrawing | None = None,
) -> SceneGraph:
    """Return `graph` with the edges in `erased`, its image without glyphs.

    `shapes` has each node's enclosure. The result is complete only if its nodes and edges are all
    confident and account for all of the foreground, and no two shapes may hide an edge.
    """
    nodes = list(graph.nodes)
    canvas = build_canvas(erased, [node.bbox for node in nodes], shapes, line_height)
    for index, box in canvas.images.items():
        nodes[index] = nodes[index].model_copy(update={"shape_bbox": box})
    found, coverage = find_connectors(canvas)
    may_hide_edge = _has_adjacent_shapes(shapes, line_height)
    if drawing:
        areas = [canvas.images.get(index, node.bbox) for index, node in enumerate(nodes)]
        finder = ConnectorFinder(drawing, areas, shapes, line_height)
        exact, is_exhaustive = finder.find_connectors(erased)
        found, coverage = _merge_connectors(exact, is_exhaustive, found, coverage)
        may_hide_edge = may_hide_edge and not (exact and is_exhaustive)
    oriented = [c.reverse_direction() if c.kinds[0] == "head" else c for c in found]
    connectors, labels = join_across_labels(oriented, nodes)
    labels_by_index = labels | find_adjacent_labels(connectors, nodes, line_height)
    for index in labels_by_index:
        nodes[index] = nodes[index].model_copy(update={"role": "note"})
    edges = {}
    assessed = assess_connectors(connectors, nodes, [bool(shape) for shape in shapes], coverage)
    for connector, is_confident in sorted(assessed.items(), key=lambda item: item[1]):
        texts = [nodes[index] for index, other in labels_by_index.items() if other is connector]
        edges[connector.nodes] = _build_edge(connector, nodes, texts, is_confident)
    is_certain = all(element.confidence >= CONFIDENT for element in (*nodes, *edges.values()))
    is_complete = coverage == 1 and is_certain and len(edges) == len(connectors)
    is_complete = is_complete and not may_hide_edge
    return graph.model_copy(
        update={
            "nodes": tuple(nodes),
            "edges": tuple(edges[key] for key in sorted(edges)),
            "complete": ("labels", "edges") if is_complete else (),
        }
    )


def _merge_connectors(
    exact: list[Connector], is_exhaustive: bool, traced: list[Connector], coverage: float
) -> tuple[list[Connector], float]:
    """Return the connectors and their coverage, with `traced` only where `exact` has no arrow."""
    if exact and is_exhaustive:
        return exact, 1
    arrows = [connector for connector in exact if "head" in connector.kinds]
    pairs = {frozenset(arrow.nodes) for arrow in arrows}
    return arrows + [other for other in traced if frozenset(other.nodes) not in pairs], coverage


def _has_adjacent_shapes(shapes: Sequence[Enclosure | None], line_height: float) -> bool:
    boxes = [shape.bbox.pad(MIN_SHAPE_GAP * line_height / 2) for shape in shapes if shape]
    return any(first.overlaps(second) for first, second in combinations(boxes, 2))


def _build_edge(
    connector: Connector, nodes: Sequence[Node], texts: Sequence[Node], is_confident: bool
) -> Edge:
    source, target = (nodes[index] for index in connector.nodes)
    points = cv2.approxPolyDP(connector.points.astype(np.float32), 1.5, closed=False)[:, 0]
    return Edge(
        source=source.id,
        target=target.id,
        directed=connector.kinds == ARROW,
        text=texts[0].text if len(texts) == 1 and texts[0].confidence >= CONFIDENT else "",
        points=tuple(map(tuple, points.round().tolist())),
        confidence=CONFIRMED if is_confident else UNCERTAIN,
    )
