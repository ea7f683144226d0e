"""The task `edge_direction`: which of two connected labels the arrowhead is at."""

from collections.abc import Iterator
from random import Random

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.tasks.phrasing import Phrasing
from scigram.scene_graphs.tasks.topology import Topology


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    topology, phrasing = Topology(graph), Phrasing(graph, random, is_factual=True)
    # That no arrow exists is known only if `edges` is complete.
    variant = "arrow_exists" if topology.is_complete else "arrow_points"
    for source, target, _ in topology.list_single_arrows():
        yield phrasing.create_boolean(variant, True, a=source, b=target)
        yield phrasing.create_boolean(variant, False, a=target, b=source)
        for end, answer, other in (("arrow_head", target, source), ("arrow_tail", source, target)):
            yield phrasing.create_question(
                end, answer, [other], a=source, b=target, is_unordered=True
            )
