"""The task `unanswerable`: questions about something that the diagram does not have."""

from collections.abc import Iterator
from random import Random
from typing import Any

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.tasks.phrasing import Phrasing, get_term
from scigram.scene_graphs.tasks.topology import Topology

TITLE_PROBABILITY = 0.25  # most diagrams have no title, which would make "none" the usual answer


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    """Yield questions in the templates of answerable ones, so that the phrasing is no hint."""
    if graph.diagram_type == "figure" or "labels" not in graph.complete:
        return
    phrasing, topology = Phrasing(graph, random), Topology(graph)
    absent: list[tuple[str, dict[str, Any]]] = []
    if not graph.list_nodes("title") and random.random() < TITLE_PROBABILITY:
        absent.append(("title", {}))
    if topology.is_flow:
        absent += [("successor", {"a": a}) for a in topology.labels if not topology.successors[a]]
        absent += [
            ("predecessor", {"a": a}) for a in topology.labels if not topology.predecessors[a]
        ]
    if any(edge.text for edge in graph.edges):
        arrows = topology.list_single_arrows()
        absent += [("arrow_text", {"a": a, "b": b}) for a, b, edge in arrows if not edge.text]
    for variant, slots in absent:
        yield phrasing.create_question(
            variant, get_term("unanswerable"), (), "unanswerable", verdict="if_absent", **slots
        )
