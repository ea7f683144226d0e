"""The task `region`: the half or quadrant of the image in which a label is written."""

from collections.abc import Iterator
from random import Random

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.tasks.geometry import (
    MAX_LABEL_COUNT,
    OPPOSITES,
    QUADRANTS,
    list_halves,
    list_named_nodes,
)
from scigram.scene_graphs.tasks.phrasing import Phrasing, get_term


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    # A chart's categories are nearly always along its bottom or its left side.
    if graph.marks and graph.diagram_type != "pie_chart":
        return
    phrasing = Phrasing(graph, random, is_factual=bool(graph.sequence))
    nodes = list_named_nodes(graph)
    nodes = random.sample(nodes, min(len(nodes), MAX_LABEL_COUNT))
    halves = {node.text: list_halves(node.bbox, graph) for node in nodes}
    for label, sides in halves.items():
        if len(sides) == 2:
            answer = get_term(f"{sides[1]}_{sides[0]}")
            yield phrasing.create_question("quadrant", answer, map(get_term, QUADRANTS), a=label)
        for side in sides:
            answer, opposite = get_term(f"{side}_half"), get_term(f"{OPPOSITES[side]}_half")
            variant = "half_x" if side in ("left", "right") else "half_y"
            yield phrasing.create_question(variant, answer, [opposite], a=label)
    for quadrant in QUADRANTS:
        sides = quadrant.split("_")[::-1]
        opposites = {OPPOSITES[side] for side in sides}
        answers = [label for label in halves if halves[label] == sides]
        others = [label for label in halves if opposites.intersection(halves[label])]
        if answers and others:
            yield phrasing.create_question(
                "in_quadrant", answers[0], others, "choice", term=quadrant
            )
