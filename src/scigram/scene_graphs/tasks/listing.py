"""The task `listing`: all arrows, labels, members or values, in a defined order."""

from collections.abc import Iterator
from itertools import pairwise
from random import Random
from typing import Any

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.tasks.geometry import is_beyond
from scigram.scene_graphs.tasks.phrasing import Phrasing
from scigram.scene_graphs.tasks.topology import Topology, format_path
from scigram.scene_graphs.tasks.values import list_readings

MAX_ITEM_COUNT = 8
SEPARATOR = "; "


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    phrasing = Phrasing(graph, random, is_factual=True)
    for variant, items, slots in _list_collections(graph):
        if 0 < len(items) <= MAX_ITEM_COUNT:
            yield phrasing.create_question(variant, SEPARATOR.join(items), **slots)


def _list_collections(graph: SceneGraph) -> Iterator[tuple[str, list[str], dict[str, Any]]]:
    """Yield the variant, the ordered items and the question's slots of each complete list."""
    topology = Topology(graph)
    # Reading order, in which nodes of one row differ by less than a tenth of the height.
    nodes = sorted(graph.nodes, key=lambda n: (10 * n.bbox.centre[1] // graph.height, n.bbox.left))
    ranks = {node.text: index for index, node in enumerate(nodes)}
    if topology.is_flow:
        arrows = sorted(
            topology.arrows, key=lambda arrow: (ranks[arrow.source], ranks[arrow.target])
        )
        yield "list_arrows", [format_path([arrow.source, arrow.target]) for arrow in arrows], {}
        yield "list_chain", topology.list_chain(), {}
    if "labels" not in graph.complete or graph.diagram_type == "figure":
        return
    if graph.sequence and graph.order:
        texts = [graph.get_node(node_id).text for node_id in graph.sequence]
        yield "list_labels", texts, {"term": f"{graph.order}_forward_rank"}
    else:
        labels = graph.list_nodes("label", "category")
        for axis, direction, order in ((0, "right", "left_to_right"), (1, "down", "top_to_bottom")):
            labels = sorted(labels, key=lambda node: node.bbox.centre[axis])
            if all(is_beyond(b.bbox, a.bbox, direction, graph) for a, b in pairwise(labels)):
                yield "list_labels", [n.text for n in labels], {"term": f"{order}_forward_rank"}
    if "groups" in graph.complete:
        for group in graph.list_nodes("group"):
            members = [
                node.text for node in nodes if node.role == "label" and group.id in node.groups
            ]
            yield "list_members", members, {"a": group.text}
    readings = sorted(list_readings(graph), key=lambda reading: ranks[reading.category])
    if "values" in graph.complete and all(reading.is_printed for reading in readings):
        for series in dict.fromkeys(reading.series for reading in readings):
            items = [f"{r.category}: {r.text}" for r in readings if r.series == series]
            yield ("list_series", items, {"a": series}) if series else ("list_values", items, {})
