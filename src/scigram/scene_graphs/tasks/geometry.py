"""Positions of labels. A relation holds only with a margin that leaves no doubt."""

from collections.abc import Iterable

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Node, SceneGraph

MAX_LABEL_LENGTH = 48  # in characters
MAX_LABEL_COUNT = 16  # of the labels that one task asks about
MARGIN = 0.04  # of the image's extent along the axis
# The axis (0 is x) and the sign of each direction.
DIRECTIONS = {"left": (0, -1), "right": (0, 1), "up": (1, -1), "down": (1, 1)}
OPPOSITES = {"up": "down", "down": "up", "left": "right", "right": "left"}
QUADRANTS = ("up_left", "up_right", "down_left", "down_right")


def list_named_nodes(graph: SceneGraph) -> list[Node]:
    """Return the nodes that a question can name unambiguously, sorted by text."""
    # In a real figure, a label is also ambiguous if it is part of a longer text.
    delimiter = " " if graph.diagram_type == "figure" else "\0"
    texts = "\n".join(delimiter + node.text.casefold() + delimiter for node in graph.nodes)
    nodes = [
        node
        for node in graph.list_nodes("label", "category")
        if len(node.text) <= MAX_LABEL_LENGTH
        and texts.count(delimiter + node.text.casefold() + delimiter) == 1
        # Numbers along an axis are in ascending order, which gives their positions.
        and (node.role == "label" or any(map(str.isalpha, node.text)))
    ]
    return sorted(nodes, key=lambda node: node.text)


def list_readable_nodes(graph: SceneGraph) -> list[Node]:
    """Return the named nodes or, in a real figure, all whose short text is certain."""
    if graph.diagram_type != "figure":
        return list_named_nodes(graph)
    nodes = [
        node
        for node in graph.list_nodes("label", "note")
        if node.confidence and len(node.text) <= MAX_LABEL_LENGTH
    ]
    return sorted(nodes, key=lambda node: node.text)


def has_all_labels(graph: SceneGraph, nodes: list[Node]) -> bool:
    """Return True if `nodes` are all that a reader could take for a label."""
    others = graph.list_nodes("label", "category", "series", "group")
    return (
        graph.diagram_type != "figure" and "labels" in graph.complete and len(others) == len(nodes)
    )


def is_beyond(box: BoundingBox, other: BoundingBox, direction: str, graph: SceneGraph) -> bool:
    """Return True if all of `box` lies clearly farther in `direction` than all of `other`."""
    axis, sign = DIRECTIONS[direction]
    gap = box[axis] - other[axis + 2] if sign > 0 else other[axis] - box[axis + 2]
    return gap > MARGIN * (graph.height if axis else graph.width)


def format_percents(coordinates: Iterable[float], graph: SceneGraph) -> str:
    """Return alternating x and y `coordinates` in whole percent of the image's size."""
    percents = (
        min(max(round(100 * coordinate / (graph.height if index % 2 else graph.width)), 0), 100)
        for index, coordinate in enumerate(coordinates)
    )
    return str(list(percents))


def find_quadrant(box: BoundingBox, graph: SceneGraph) -> str | None:
    """Return a key such as "up_left" if `box` is clearly in one quadrant, otherwise None."""
    halves = list_halves(box, graph)
    return "_".join(reversed(halves)) if len(halves) == 2 else None


def list_halves(box: BoundingBox, graph: SceneGraph) -> list[str]:
    """Return the directions in which `box` is clearly beyond the image's centre, x first."""
    centre = BoundingBox.from_centre(graph.width / 2, graph.height / 2, 0)
    return [direction for direction in DIRECTIONS if is_beyond(box, centre, direction, graph)]
