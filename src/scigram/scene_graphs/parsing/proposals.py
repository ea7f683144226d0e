"""A model's proposed graph of a figure, which can only confirm what the pixels gave."""

from pydantic import BaseModel

from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.parsing.confidence import CONFIDENT, CONFIRMED

MAX_ITEM_COUNT = 60
TEXT_SCHEMA = {"type": "string", "maxLength": 120}
ARROW_SCHEMA = {
    "type": "object",
    "properties": {"source": TEXT_SCHEMA, "target": TEXT_SCHEMA},
    "required": ["source", "target"],
    "additionalProperties": False,
}
# Of a `ProposedGraph`, without references, which some servers refuse.
PROPOSAL_SCHEMA = {
    "type": "object",
    "properties": {
        "labels": {"type": "array", "items": TEXT_SCHEMA, "maxItems": MAX_ITEM_COUNT},
        "arrows": {"type": "array", "items": ARROW_SCHEMA, "maxItems": MAX_ITEM_COUNT},
    },
    "required": ["labels", "arrows"],
    "additionalProperties": False,
}


class ProposedArrow(BaseModel):
    source: str
    target: str


class ProposedGraph(BaseModel):
    labels: list[str]
    arrows: list[ProposedArrow]


def confirm_elements(
    graph: SceneGraph, original: SceneGraph, proposal: ProposedGraph
) -> SceneGraph:
    """Return `graph`, in which each uncertain label and arrow that `proposal` has is confident.

    `proposal` describes `original`. `graph` is `original` or one of its counterfactuals.
    """
    texts = {node.id: _normalize_text(node.text) for node in original.list_nodes("label")}
    labels = list(map(_normalize_text, proposal.labels))
    arrows = {(_normalize_text(a.source), _normalize_text(a.target)) for a in proposal.arrows}
    nodes = [
        node.model_copy(update={"confidence": CONFIRMED})
        if node.confidence < CONFIDENT and labels.count(texts.get(node.id, "\n")) == 1
        else node
        for node in graph.nodes
    ]
    edges = [
        edge.model_copy(update={"confidence": CONFIRMED})
        if edge.directed and (texts.get(edge.source), texts.get(edge.target)) in arrows
        else edge
        for edge in graph.edges
    ]
    return graph.model_copy(update={"nodes": tuple(nodes), "edges": tuple(edges)})


def _normalize_text(text: str) -> str:
    return "".join(text.casefold().split())
