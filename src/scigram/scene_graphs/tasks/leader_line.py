"""The task `leader_line`: where a label's leader line ends, and what is there."""

from collections.abc import Iterator
from math import dist
from random import Random

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.tasks.appearance import generate_property_questions
from scigram.scene_graphs.tasks.geometry import (
    DIRECTIONS,
    MARGIN,
    format_percents,
    is_beyond,
    list_named_nodes,
)
from scigram.scene_graphs.tasks.phrasing import Phrasing

MIN_ANCHOR_DISTANCE = 3 * MARGIN  # to a distractor's anchor, of the image's longest side


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    named = list_named_nodes(graph)
    anchors = {node.text: node.anchor for node in named if node.anchor}
    if len(anchors) < 2:
        return
    phrasing = Phrasing(graph, random)
    is_complete = "labels" in graph.complete and len(anchors) == len(graph.list_nodes("label"))
    for name in ("color", "shape"):
        values = {node.text: getattr(node, name) for node in named if node.anchor}
        properties = {text: None if value == "image" else value for text, value in values.items()}
        yield from generate_property_questions(f"part_{name}", properties, is_complete, phrasing)
    min_distance = MIN_ANCHOR_DISTANCE * max(graph.width, graph.height)
    points = {format_percents(anchor, graph): label for label, anchor in anchors.items()}
    for point, label in points.items():
        others = phrasing.shuffle_texts(
            other for other in anchors if dist(anchors[other], anchors[label]) > min_distance
        )
        if others:
            is_unique = is_complete and len(others) == len(anchors) - 1
            yield phrasing.create_question(
                "anchor_owner", label, others, "text" if is_unique else "choice", value=point
            )
    # The book may say which of two parts is on top or outside.
    phrasing = Phrasing(graph, random, is_factual=bool(graph.sequence or graph.marks))
    boxes = {label: BoundingBox(*anchor, *anchor) for label, anchor in anchors.items()}
    for direction, (axis, sign) in DIRECTIONS.items():
        answer = max(boxes, key=lambda label: sign * boxes[label][axis])
        others = phrasing.shuffle_texts(
            label for label in boxes if is_beyond(boxes[answer], boxes[label], direction, graph)
        )
        if others:
            yield phrasing.create_question(
                "anchor_extreme", answer, others, "choice", term=f"{direction}_most"
            )
