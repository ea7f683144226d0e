"""The task `legend`: the colour of a series or slice, and what a colour stands for."""

from collections.abc import Iterator
from random import Random

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.tasks.appearance import generate_property_questions
from scigram.scene_graphs.tasks.phrasing import Phrasing


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    if not graph.diagram_type.endswith("_chart"):
        return
    nodes = graph.list_nodes("series")
    if len(nodes) < 2:
        nodes = graph.list_nodes("category")
    colors = {node.text: node.color for node in nodes}
    is_complete = "labels" in graph.complete
    yield from generate_property_questions("legend", colors, is_complete, Phrasing(graph, random))
