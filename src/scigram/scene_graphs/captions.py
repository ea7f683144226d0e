"""Exact captions: sentences that state what a scene graph shows."""

from collections.abc import Iterator
from random import Random

from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.preparation import prepare_graph
from scigram.scene_graphs.tasks.geometry import find_quadrant, list_named_nodes
from scigram.scene_graphs.tasks.phrasing import Phrasing, join_texts, load_templates
from scigram.scene_graphs.tasks.topology import Topology
from scigram.scene_graphs.tasks.values import (
    compute_difference,
    compute_min_gap,
    group_by_series,
    list_readings,
)

MAX_ITEM_COUNT = 10  # in one enumeration
MAX_SENTENCE_COUNTS = {"edges": 8, "groups": 4, "values": 3, "appearance": 2, "positions": 2}
Statement = tuple[str, dict[str, str]]  # a key of `captions` in en.yml, and its slots


def describe_graph(graph: SceneGraph, random: Random) -> list[str]:
    """Return caption sentences, most general first, on the confident elements of `graph`.

    They say what is drawn, never that it is true. The list is empty if no text is confident.
    """
    graph = prepare_graph(graph)
    phrasing, templates = Phrasing(graph, random), load_templates()["captions"]
    statements = list(_describe_overview(graph))
    sections = {
        "edges": _describe_edges(graph),
        "groups": _describe_groups(graph),
        "values": _describe_values(graph),
        "appearance": _describe_appearance(graph, random),
        "positions": _describe_positions(graph, random),
    }
    for name, section in sections.items():
        statements += list(section)[: MAX_SENTENCE_COUNTS[name]]
    names, sentences = phrasing.draw_slots(), []
    for key, slots in statements:
        term = phrasing.draw_term(slots["term"]) if "term" in slots else ""
        sentences.append(
            phrasing.draw_item(templates[key]).format_map(names | slots | {"term": term})
        )
    return sentences


def _quote_texts(texts: list[str]) -> str:
    return join_texts([f'"{text}"' for text in texts[:MAX_ITEM_COUNT]])


def _describe_overview(graph: SceneGraph) -> Iterator[Statement]:
    for role in ("title", "x_axis", "y_axis"):
        if len(nodes := graph.list_nodes(role)) == 1:
            yield role, {"a": nodes[0].text}
    nodes = sorted(graph.list_nodes("label", "category"), key=lambda n: (n.bbox.top, n.bbox.left))
    is_complete = "labels" in graph.complete and graph.diagram_type != "figure"
    if graph.order and 1 < len(graph.sequence) <= MAX_ITEM_COUNT:
        items = _quote_texts([graph.get_node(node_id).text for node_id in graph.sequence])
        yield "sequence", {"items": items, "term": f"{graph.order}_forward_rank"}
    elif is_complete and 1 < len(nodes) <= MAX_ITEM_COUNT:
        yield (
            "all_labels",
            {"items": _quote_texts([n.text for n in nodes]), "count": str(len(nodes))},
        )
    elif texts := [node.text for node in nodes if len(node.text) > 1]:
        yield "some_labels", {"items": _quote_texts(texts)}
    if len(series := graph.list_nodes("series")) > 1:
        key = "columns" if graph.diagram_type == "table" else "series"
        yield key, {"items": _quote_texts([node.text for node in series])}


def _describe_edges(graph: SceneGraph) -> Iterator[Statement]:
    topology = Topology(graph)
    chain = topology.list_chain()
    if 2 < len(chain) <= MAX_ITEM_COUNT and not any(edge.text for edge in graph.edges):
        yield "chain", {"a": chain[0], "items": _quote_texts(chain[1:-1]), "b": chain[-1]}
        return
    targets: dict[tuple[str, str], list[str]] = {}
    for source, target, edge in topology.lines:
        if edge.directed and edge.text:
            yield "labelled_arrow", {"a": source, "b": target, "c": edge.text}
        elif graph.diagram_type != "circuit":
            targets.setdefault(("arrow" if edge.directed else "line", source), []).append(target)
    for (key, source), texts in targets.items():
        yield key if len(texts) == 1 else f"{key}s", {"a": source, "items": _quote_texts(texts)}


def _describe_groups(graph: SceneGraph) -> Iterator[Statement]:
    key = "panel" if graph.diagram_type == "figure" else "group"  # a panel may have no frame
    for group in graph.list_nodes("group"):
        if members := [node.text for node in graph.list_nodes("label") if group.id in node.groups]:
            yield key, {"a": group.text, "items": _quote_texts(members)}


def _describe_values(graph: SceneGraph) -> Iterator[Statement]:
    readings = list_readings(graph)
    for series in dict.fromkeys(reading.series for reading in readings):
        own = [reading for reading in readings if reading.series == series]
        suffix = "_of_series" if series else ""
        if all(reading.is_printed for reading in own):
            pairs = [f'"{reading.category}" ({reading.text})' for reading in own[:MAX_ITEM_COUNT]]
            yield f"values{suffix}", {"a": series, "items": join_texts(pairs)}
        elif "values" in graph.complete and graph.diagram_type != "timeline":
            ranked = sorted(group_by_series(own).get(series, []), key=lambda r: -(r.value or 0))
            if len(ranked) > 1 and compute_difference(*ranked[:2]) > compute_min_gap(graph):
                yield f"maximum{suffix}", {"a": series, "b": ranked[0].category}


def _describe_appearance(graph: SceneGraph, random: Random) -> Iterator[Statement]:
    nodes = graph.list_nodes("label", "category", "series")
    has_colors = len({node.color for node in nodes} - {None}) > 1
    for node in random.sample(nodes, len(nodes)):
        if node.kind:
            yield "kind", {"a": node.text, "b": node.kind}
        elif node.color and has_colors:
            yield "part_color" if node.anchor else "color", {"a": node.text, "b": node.color}


def _describe_positions(graph: SceneGraph, random: Random) -> Iterator[Statement]:
    nodes = [] if graph.marks else list_named_nodes(graph)
    for node in random.sample(nodes, len(nodes)):
        if quadrant := find_quadrant(node.bbox, graph):
            yield "position", {"a": node.text, "term": quadrant}
