"""Detection of the texts that label a connector, by interrupting it or lying beside it."""

from collections.abc import Sequence

import numpy as np

from scigram.scene_graphs.graph import Node
from scigram.scene_graphs.parsing.arrows.connectors import Connector
from scigram.scene_graphs.parsing.arrows.skeleton import measure_angle

MAX_LABEL_GAP = 0.7  # line heights between a connector and its label


def join_across_labels(
    connectors: list[Connector], nodes: Sequence[Node]
) -> tuple[list[Connector], dict[int, Connector]]:
    """Return `connectors` with each arrow that a text interrupts joined, and those by the text."""
    labels = {}
    for index in range(len(nodes)):
        pair = sorted((c for c in connectors if index in c.nodes), key=lambda c: "head" in c.kinds)
        is_interruption = len(pair) == 2 and pair[0].kinds == ("plain", "plain")
        if nodes[index].shape_bbox or not is_interruption or pair[1].nodes[0] != index:
            continue
        first = pair[0] if pair[0].nodes[1] == index else pair[0].reverse_direction()
        second = pair[1]
        turn = measure_angle(
            first.points[-1] - first.points[-10:][0], second.points[:10][-1] - second.points[0]
        )
        if second.kinds == ("plain", "head") and turn < 60 and first.nodes[0] != second.nodes[1]:
            labels[index] = Connector(
                (first.nodes[0], second.nodes[1]),
                (first.kinds[0], "head"),
                np.vstack([first.points, second.points]),
                first.is_certain and second.is_certain,
            )
            connectors = [c for c in connectors if c not in pair] + [labels[index]]
    return connectors, labels


def find_adjacent_labels(
    connectors: Sequence[Connector], nodes: Sequence[Node], line_height: float
) -> dict[int, Connector | None]:
    """Return the connector beside each bare text that none ends at, or None if two are."""
    linked = {index for connector in connectors for index in connector.nodes}
    between_shapes = [
        c for c in connectors if c.is_certain and all(nodes[index].shape_bbox for index in c.nodes)
    ]
    labels: dict[int, Connector | None] = {}
    for index, node in enumerate(nodes):
        if index in linked or node.shape_bbox or node.role not in ("label", "note"):
            continue
        nearby = [
            connector
            for connector in between_shapes
            if _measure_gap(connector.points, node) <= MAX_LABEL_GAP * line_height
        ]
        if nearby:
            labels[index] = nearby[0] if len(nearby) == 1 else None
    return labels


def _measure_gap(points: np.ndarray, node: Node) -> float:
    points = np.linspace(points[0], points[1], 20) if len(points) == 2 else points
    return float(np.hypot(*(points - points.clip(node.bbox[:2], node.bbox[2:])).T).min())
