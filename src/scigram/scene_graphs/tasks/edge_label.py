"""The task `edge_label`: the text on a line, and where a labelled arrow leads."""

from collections.abc import Iterator
from random import Random

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.tasks.phrasing import Phrasing
from scigram.scene_graphs.tasks.topology import Topology


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    topology, phrasing = Topology(graph), Phrasing(graph, random, is_factual=True)
    texts = [edge.text for edge in graph.edges if edge.text]
    for source, target, edge in topology.list_single_lines():
        if not edge.text:
            continue
        variant = "arrow_text" if edge.directed else "line_text"
        yield phrasing.create_question(
            variant, edge.text, phrasing.shuffle_texts(texts), a=source, b=target, is_unordered=True
        )
        siblings = [arrow.edge.text for arrow in topology.arrows if arrow.source == source]
        if edge.directed and topology.is_complete and siblings.count(edge.text) == 1:
            distractors = phrasing.shuffle_texts(topology.neighbors[source], [source])
            distractors += phrasing.shuffle_texts(topology.labels, [source])
            yield phrasing.create_question("branch", target, distractors, a=source, b=edge.text)
