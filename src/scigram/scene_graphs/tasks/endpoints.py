"""The task `endpoints`: where the arrows start and end, and which labels they enter or leave."""

from collections.abc import Iterator
from random import Random

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.tasks.phrasing import Phrasing
from scigram.scene_graphs.tasks.topology import Topology


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    topology, phrasing = Topology(graph), Phrasing(graph, random, is_factual=True)
    if not topology.is_flow:
        return
    labels = [label for label in topology.labels if topology.neighbors[label]]
    sources = [label for label in labels if not topology.predecessors[label]]
    sinks = [label for label in labels if not topology.successors[label]]
    for variant, ends, opposites in (("source", sources, sinks), ("sink", sinks, sources)):
        if not 0 < len(ends) < len(labels):
            continue
        answer = phrasing.draw_item(ends)
        distractors = phrasing.shuffle_texts(opposites)[:1] + phrasing.shuffle_texts(labels, ends)
        if len(ends) == 1 and len(labels) == len(topology.labels):
            yield phrasing.create_question(variant, answer, distractors)
        else:
            yield phrasing.create_question(f"{variant}_among", answer, distractors, "choice")
        for label in labels:
            yield phrasing.create_boolean(f"is_not_{variant}", label not in ends, a=label)
