"""The task `count`: how many elements of one kind there are. It needs a complete graph."""

from collections.abc import Iterator
from random import Random

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.tasks.phrasing import Phrasing, join_texts
from scigram.scene_graphs.tasks.topology import Topology

MAX_COUNT = 12


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    phrasing = Phrasing(graph, random, is_factual=True)
    for variant, texts, slots in _list_collections(graph):
        if 0 < len(texts) <= MAX_COUNT:
            minimum = 1 if slots else 2
            yield phrasing.create_count(
                variant, len(texts), minimum, detail=join_texts(texts), **slots
            )
    if "values" in graph.complete and graph.diagram_type == "bar_chart":
        bar_count = len(graph.marks)
        if bar_count <= MAX_COUNT and all(mark.value for mark in graph.marks):
            yield phrasing.create_count("count_bars", bar_count, 2)
    yield from _count_edges(graph, phrasing)


def _list_collections(graph: SceneGraph) -> Iterator[tuple[str, list[str], dict[str, str]]]:
    """Yield the variant, the members' texts and the question's slots of each countable set."""
    labels, groups = graph.list_nodes("label"), graph.list_nodes("group")
    series = [node.text for node in graph.list_nodes("series")]
    # In a real figure, what counts as one label is a matter of opinion.
    if "labels" in graph.complete and graph.diagram_type != "figure":
        names = [node.text for node in graph.list_nodes("category") or labels]
        yield "count_rows" if graph.diagram_type == "table" else "count_labels", names, {}
        if len(series) > 1 and graph.diagram_type != "table":
            yield "count_series", series, {}
    if "groups" in graph.complete and len(groups) > 1:
        yield "count_groups", [group.text for group in groups], {}
    if {"groups", "labels"} <= set(graph.complete):
        for group in groups:
            members = [label.text for label in labels if group.id in label.groups]
            yield "count_members", members, {"a": group.text}


def _count_edges(graph: SceneGraph, phrasing: Phrasing) -> Iterator[Question]:
    topology = Topology(graph)
    if not (topology.is_complete and topology.lines) or graph.diagram_type == "circuit":
        return
    if topology.is_flow:
        if len(topology.arrows) <= MAX_COUNT:
            yield phrasing.create_count("count_arrows", len(topology.arrows), 1)
        degrees = {"count_outgoing": topology.successors, "count_incoming": topology.predecessors}
    else:
        degrees = {"count_neighbors": topology.neighbors}
    for variant, adjacency in degrees.items():
        counts = [(len(adjacency[label]), {"a": label}) for label in topology.labels]
        yield from phrasing.create_counts(variant, counts)
