"""The task `attribute`: the colour, shape or symbol of a named thing, and the reverse."""

from collections.abc import Iterator
from random import Random

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.tasks.appearance import generate_property_questions
from scigram.scene_graphs.tasks.phrasing import Phrasing


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    phrasing = Phrasing(graph, random)
    # `leader_line` asks about the things that a line connects to their label.
    named = graph.list_nodes("category" if graph.diagram_type == "forces" else "label")
    nodes = [node for node in named if not node.anchor]
    is_complete = "labels" in graph.complete and len(nodes) == len(named)
    for name in ("color", "shape", "kind"):
        properties = {node.text: getattr(node, name) for node in nodes}
        if name == "shape":
            properties = {text: None if v == "image" else v for text, v in properties.items()}
        yield from generate_property_questions(name, properties, is_complete, phrasing)
