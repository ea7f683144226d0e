"""The task `adjacency`: which labels a line joins directly, in either direction."""

from collections.abc import Iterator
from random import Random

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.tasks.phrasing import Phrasing
from scigram.scene_graphs.tasks.topology import Topology


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    topology, phrasing = Topology(graph), Phrasing(graph, random, is_factual=True)
    if not (topology.is_complete and topology.lines) or graph.diagram_type == "circuit":
        return
    for label in topology.labels:
        candidates = phrasing.shuffle_texts(topology.labels, [label])
        joined = [other for other in candidates if other in topology.neighbors[label]]
        others = [other for other in candidates if other not in joined]
        if not (joined and others):
            continue
        yield phrasing.create_question("neighbor_among", joined[0], others, "choice", a=label)
        yield phrasing.create_boolean("is_neighbor", True, a=label, b=joined[0])
        yield phrasing.create_boolean("is_neighbor", False, a=label, b=others[0])
