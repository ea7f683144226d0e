"""The task `grounding`: a label's bounding box, and the label in a given box."""

from collections.abc import Iterator
from random import Random

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.tasks.geometry import (
    MAX_LABEL_COUNT,
    format_percents,
    list_named_nodes,
    list_readable_nodes,
)
from scigram.scene_graphs.tasks.phrasing import Phrasing


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    phrasing = Phrasing(graph, random)
    names = {node.text for node in list_named_nodes(graph)}
    # A box identifies a text even if that text is repeated.
    nodes = list_readable_nodes(graph)
    nodes = random.sample(nodes, min(len(nodes), MAX_LABEL_COUNT))
    boxes = {format_percents(node.bbox, graph): node for node in nodes}
    for box, node in boxes.items():
        if any(
            other.bbox.contains_centre_of(node.bbox) for other in graph.nodes if other is not node
        ):
            continue
        if node.text in names:
            yield phrasing.create_question("locate", box, answer_type="bbox", a=node.text)
        others = [other.text for other in nodes if not other.bbox.overlaps(node.bbox)]
        yield phrasing.create_question(
            "box_text", node.text, phrasing.shuffle_texts(others), value=box
        )
