"""Which connectors are edges, judged from the whole figure.

Most arrows in a textbook point at a part of a drawing, and end near a text only by accident.
"""

from collections.abc import Sequence

from scigram.scene_graphs.graph import Node
from scigram.scene_graphs.parsing.arrows.connectors import ARROW, LINE, Connector

MIN_COVERAGE = 0.4  # of the foreground by connectors, in a figure that is not mostly drawing
MIN_LINKED_FRACTION = 0.6  # of the labels, which also shows that the figure is a graph
MIN_CERTAIN_FRACTION = 0.3  # of the connectors; less indicates a table or a drawing
MIN_SHAPE_COUNT = 2  # among this many linked shapes, a bare text is an edge label


def assess_connectors(
    connectors: Sequence[Connector],
    nodes: Sequence[Node],
    is_enclosed: Sequence[bool],
    coverage: float,
) -> dict[Connector, bool]:
    """Return the `connectors` that may be edges, and whether each certainly is one."""
    arrows = [c for c in connectors if c.kinds == ARROW and c.is_certain]
    linked = {index for arrow in arrows for index in arrow.nodes}
    label_count = sum(node.role == "label" for node in nodes)
    links_most_labels = len(arrows) > 2 and len(linked) >= MIN_LINKED_FRACTION * label_count
    is_graph = len(connectors) > 1 and (coverage >= MIN_COVERAGE or links_most_labels)
    shapes = {index for c in connectors for index in c.nodes if is_enclosed[index]}
    has_bare_nodes = is_graph and len(shapes) < MIN_SHAPE_COUNT
    is_clear = len(arrows) >= MIN_CERTAIN_FRACTION * len(connectors)
    has_heads = any("head" in connector.kinds for connector in connectors)
    assessed = {}
    for connector in connectors:
        links_shapes = shapes.issuperset(connector.nodes)
        if connector.kinds == ARROW:
            is_edge = is_clear and (links_shapes or has_bare_nodes)
        elif links_shapes:
            # Among arrows, a plain line is more often an arrow whose head was missed.
            is_edge = connector.kinds == LINE and is_graph and not has_heads
        else:
            continue  # a leader line, or a part of the drawing
        links_labels = all(nodes[index].role == "label" for index in connector.nodes)
        assessed[connector] = is_edge and links_labels and connector.is_certain
    return assessed
