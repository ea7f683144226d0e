"""The task `position`: where labels are written, relative to each other."""

from collections.abc import Iterator
from random import Random
from typing import Any

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import Node, SceneGraph
from scigram.scene_graphs.tasks.geometry import (
    DIRECTIONS,
    MAX_LABEL_COUNT,
    OPPOSITES,
    has_all_labels,
    is_beyond,
    list_named_nodes,
)
from scigram.scene_graphs.tasks.phrasing import Phrasing, get_term

MIN_AXIS_RATIO = 3.0  # for one of four directions: of the offset along its axis to that across it


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    # The book gives the order of layers and events, and with it their positions.
    phrasing = Phrasing(graph, random, is_factual=bool(graph.sequence))
    all_nodes = list_named_nodes(graph)
    nodes = random.sample(all_nodes, min(len(all_nodes), MAX_LABEL_COUNT))
    if len(nodes) < 2:
        return
    # Every draw that selects a subject precedes the questions, so both images of a pair share it.
    directions = [random.choice(list(DIRECTIONS)) for _ in nodes]
    for index, (node, direction) in enumerate(zip(nodes, directions, strict=True)):
        yield from _compare_pair(graph, phrasing, node, nodes[index - 1], direction)
        yield from _select_beyond(graph, phrasing, nodes, node, direction)
    for direction in DIRECTIONS:
        yield from _select_extreme(graph, phrasing, nodes, direction)


def _compare_pair(
    graph: SceneGraph, phrasing: Phrasing, node: Node, other: Node, proposed: str
) -> Iterator[Question]:
    slots: dict[str, Any] = {"a": node.text, "b": other.text}
    offsets = [abs(a - b) for a, b in zip(node.bbox.centre, other.bbox.centre, strict=True)]
    for direction, (axis, _) in DIRECTIONS.items():
        if not is_beyond(node.bbox, other.bbox, direction, graph):
            continue
        answer, opposite = get_term(f"{direction}_side"), get_term(f"{OPPOSITES[direction]}_side")
        if offsets[axis] > MIN_AXIS_RATIO * offsets[1 - axis]:
            distractors = [opposite, *(get_term(f"{key}_side") for key in DIRECTIONS)]
            yield phrasing.create_question("side", answer, distractors, **slots)
        if DIRECTIONS[proposed][0] == axis:
            is_true = proposed == direction
            yield phrasing.create_boolean("is_on_side", is_true, term=f"{proposed}_of", **slots)
        elif offsets[axis] > offsets[1 - axis] / 2:
            yield phrasing.create_question(f"side_{'xy'[axis]}", answer, [opposite], **slots)


def _select_beyond(
    graph: SceneGraph, phrasing: Phrasing, nodes: list[Node], node: Node, direction: str
) -> Iterator[Question]:
    answers, distractors = (
        [other.text for other in nodes if is_beyond(other.bbox, node.bbox, side, graph)]
        for side in (direction, OPPOSITES[direction])
    )
    if answers and len(distractors) > 1:
        yield phrasing.create_question(
            "side_among", answers[0], distractors, "choice", a=node.text, term=f"{direction}_of"
        )


def _select_extreme(
    graph: SceneGraph, phrasing: Phrasing, nodes: list[Node], direction: str
) -> Iterator[Question]:
    axis, sign = DIRECTIONS[direction]
    extreme = max(nodes, key=lambda node: sign * node.bbox.centre[axis])
    others = [node.text for node in nodes if is_beyond(extreme.bbox, node.bbox, direction, graph)]
    term = f"{direction}_most"
    if len(others) == len(nodes) - 1 and has_all_labels(graph, nodes):
        yield phrasing.create_question("extreme", extreme.text, others, term=term)
    elif others:
        yield phrasing.create_question("extreme_among", extreme.text, others, "choice", term=term)
