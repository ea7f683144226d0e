"""The task `predecessor`: the label whose arrow points to a given label."""

from collections.abc import Iterator
from random import Random

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.tasks.phrasing import Phrasing
from scigram.scene_graphs.tasks.steps import generate_step_questions
from scigram.scene_graphs.tasks.topology import Topology


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    topology, phrasing = Topology(graph), Phrasing(graph, random, is_factual=True)
    return generate_step_questions(
        "predecessor", topology, topology.predecessors, topology.successors, phrasing
    )
