"""The scene graph: a typed description of what one image shows. Its JSON is a stored format.

Coordinates are pixels from the image's top left corner. A rendered graph is exact. In a parsed
graph each element has a confidence, and `complete` names what is known to have no omission.
"""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

from scigram.images.bounding_box import BoundingBox

Point = tuple[float, float]
DiagramType = Literal[
    "chain",
    "cycle",
    "tree",
    "network",
    "flow_chart",
    "parts",
    "layers",
    "venn",
    "table",
    "bar_chart",
    "line_chart",
    "pie_chart",
    "timeline",
    "circuit",
    "forces",
    "figure",  # a parsed figure of no known type
]
Role = Literal[
    "label",  # names a thing: a step, part, layer, member, event or component
    "group",  # names a container: a Venn set, an enclosing frame or a panel
    "category",  # a bar, slice, x position or table row
    "series",  # a legend entry or table column
    "title",
    "x_axis",  # an axis title
    "y_axis",
    "note",  # any other text: a tick, value, cell, edge label or sentence
]
Aspect = Literal["labels", "edges", "groups", "values"]
Color = Literal[
    "red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "gray", "black", "white"
]
Shape = Literal["rectangle", "oval", "circle", "diamond", "hexagon", "triangle", "star", "image"]
Order = Literal["top_to_bottom", "left_to_right", "outside_to_inside", "time", "scale"]


class Element(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    confidence: float = 1.0


class Node(Element):
    """One block of text, and the thing that it names."""

    id: str
    text: str
    bbox: BoundingBox  # of the text
    role: Role = "label"
    shape: Shape | None = None  # of the thing; null if it has none, or no plain name
    shape_bbox: BoundingBox | None = None
    color: Color | None = None  # of the thing; null if it has no unambiguous name
    anchor: Point | None = None  # the far end of its leader line
    groups: tuple[str, ...] = ()  # the ids of all `group` nodes that contain it
    kind: str | None = None  # what its symbol is, such as "resistor"


class Edge(Element):
    """A line between two nodes. If `directed`, its only arrowhead is at `target`."""

    source: str
    target: str
    directed: bool = True
    text: str = ""  # the label on the line
    points: tuple[Point, ...] = ()  # along the line, from `source` to `target`


class Mark(Element):
    """One value: a bar, point, slice, table cell, date on a timeline or force."""

    category: str  # a node id
    series: str | None = None  # a node id
    value: float | None = None
    text: str | None = None  # as printed in the image; null if it is read from an axis
    bbox: BoundingBox | None = None


class SceneGraph(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    version: Literal[1] = 1
    diagram_type: DiagramType
    width: int
    height: int
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...] = ()
    marks: tuple[Mark, ...] = ()
    value_step: float | None = None  # between the ticks of the value axis
    sequence: tuple[str, ...] = ()  # node ids in `order`: of layers, or of a timeline's events
    order: Order | None = None
    complete: tuple[Aspect, ...] = ()

    def get_node(self, node_id: str) -> Node:
        return next(node for node in self.nodes if node.id == node_id)

    def list_nodes(self, *roles: Role) -> list[Node]:
        return [node for node in self.nodes if node.role in roles]

    def select_confident(self, min_confidence: float) -> Self:
        """Return the graph without uncertain elements. An aspect that loses one is incomplete."""
        nodes = [node for node in self.nodes if node.confidence >= min_confidence]
        dropped_ids = {node.id for node in self.nodes} - {node.id for node in nodes}
        edges = [
            edge
            for edge in self.edges
            if edge.confidence >= min_confidence and not {edge.source, edge.target} & dropped_ids
        ]
        marks = [
            mark
            for mark in self.marks
            if mark.confidence >= min_confidence and not {mark.category, mark.series} & dropped_ids
        ]
        is_reduced = {
            "labels": bool(dropped_ids),
            "groups": bool(dropped_ids),
            "edges": len(edges) < len(self.edges),
            "values": len(marks) < len(self.marks),
        }
        for index, node in enumerate(nodes):
            groups = tuple(group for group in node.groups if group not in dropped_ids)
            nodes[index] = node.model_copy(update={"groups": groups})
        return self.model_copy(
            update={
                "nodes": tuple(nodes),
                "edges": tuple(edges),
                "marks": tuple(marks),
                "sequence": () if dropped_ids & set(self.sequence) else self.sequence,
                "complete": tuple(aspect for aspect in self.complete if not is_reduced[aspect]),
            }
        )
