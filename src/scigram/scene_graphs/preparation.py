"""The part of a scene graph that questions and captions may refer to."""

from collections import Counter

from scigram.scene_graphs.graph import Node, Role, SceneGraph

MIN_CONFIDENCE = 0.9
NAMING_ROLES: tuple[Role, ...] = ("label", "group", "category", "series")


def prepare_graph(graph: SceneGraph, min_confidence: float = MIN_CONFIDENCE) -> SceneGraph:
    """Return `graph` with single-line texts, and without uncertain elements or ambiguous names.

    A remaining node is identified by its text if it has one of `NAMING_ROLES`, an edge or a mark.
    A removed node remains as a `note`, since other texts may be confused with it. That note has
    the confidence 0 if its text is uncertain.
    """
    nodes = list(map(_normalize_text, graph.nodes))
    edges = tuple(
        edge.model_copy(update={"text": " ".join(edge.text.split())}) if edge.text else edge
        for edge in graph.edges
    )
    ambiguous_ids = _find_ambiguous_ids(graph, nodes)
    marked = tuple(
        node.model_copy(update={"confidence": -1.0}) if node.id in ambiguous_ids else node
        for node in nodes
    )
    graph = graph.model_copy(update={"nodes": marked, "edges": edges})
    if all(element.confidence >= min_confidence for element in (*marked, *edges, *graph.marks)):
        return graph
    graph = graph.select_confident(min_confidence)
    notes = [
        Node(
            id=node.id,
            text=node.text,
            bbox=node.bbox,
            role="note",
            confidence=node.confidence if node.confidence >= min_confidence else 0,
        )
        for node in nodes
        if node.text and (node.id in ambiguous_ids or node.confidence < min_confidence)
    ]
    return graph.model_copy(update={"nodes": (*graph.nodes, *notes)})


def _normalize_text(node: Node) -> Node:
    text = " ".join(node.text.split())
    return node if text == node.text else node.model_copy(update={"text": text})


def _find_ambiguous_ids(graph: SceneGraph, nodes: list[Node]) -> set[str]:
    """Return the ids of the `nodes` that have no text, or a name that is repeated in the image."""
    named_ids = {
        *(node.id for node in graph.list_nodes(*NAMING_ROLES)),
        *(node_id for edge in graph.edges for node_id in (edge.source, edge.target)),
        *(node_id for mark in graph.marks for node_id in (mark.category, mark.series)),
        *graph.sequence,
    }
    # In a rendered diagram, a tick or a cell with a name's text is plainly not that name.
    text_counts = Counter(
        node.text.casefold()
        for node in nodes
        if node.id in named_ids or graph.diagram_type == "figure"
    )
    return {
        node.id
        for node in nodes
        if not node.text or (node.id in named_ids and text_counts[node.text.casefold()] > 1)
    }
