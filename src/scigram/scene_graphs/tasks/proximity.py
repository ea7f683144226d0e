"""The task `proximity`: which label is nearest to a given one."""

from collections.abc import Iterator
from math import dist, hypot
from random import Random

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import Node, SceneGraph
from scigram.scene_graphs.tasks.geometry import (
    MARGIN,
    MAX_LABEL_COUNT,
    has_all_labels,
    list_named_nodes,
)
from scigram.scene_graphs.tasks.phrasing import Phrasing

MIN_DISTANCE_RATIO = 1.5  # of a distractor to the answer, between centres and between edges


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    if graph.marks or graph.sequence:  # their labels are evenly spaced, or `order` asks this
        return
    phrasing = Phrasing(graph, random, is_factual=bool(graph.edges))
    nodes = list_named_nodes(graph)
    if len(nodes) < 3:
        return
    margin, is_complete = MARGIN * max(graph.width, graph.height), has_all_labels(graph, nodes)
    nodes = random.sample(nodes, min(len(nodes), MAX_LABEL_COUNT + 1))
    for node in nodes[: MAX_LABEL_COUNT // 2]:
        distances = {
            other.text: _measure_distances(node, other) for other in nodes if other is not node
        }
        nearest = min(distances, key=distances.__getitem__)
        centre_limit, gap_limit = (MIN_DISTANCE_RATIO * d + margin for d in distances[nearest])
        others = [
            text
            for text, (centre, gap) in distances.items()
            if centre > centre_limit and gap > gap_limit
        ]
        if is_complete and len(others) == len(nodes) - 2 and len(nodes) <= MAX_LABEL_COUNT:
            yield phrasing.create_question("nearest", nearest, others, a=node.text)
        elif others:
            yield phrasing.create_question("nearest_among", nearest, others, "choice", a=node.text)


def _measure_distances(node: Node, other: Node) -> tuple[float, float]:
    """Return the distance between the centres of two texts, and that between their edges."""
    first, second = node.bbox, other.bbox
    gap = hypot(
        max(first.left - second.right, second.left - first.right, 0),
        max(first.top - second.bottom, second.top - first.bottom, 0),
    )
    return dist(first.centre, second.centre), gap
