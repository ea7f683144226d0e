"""The task `trend`: how a line of a chart changes from left to right."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from random import Random
from typing import Any

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.tasks.phrasing import Phrasing, get_term
from scigram.scene_graphs.tasks.values import (
    compute_difference,
    compute_min_gap,
    group_by_series,
    list_readings,
)

COURSES = {(1,): "rises", (-1,): "falls", (1, -1): "peaks", (-1, 1): "dips"}


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    if graph.diagram_type != "line_chart" or not graph.marks:
        return
    phrasing, min_gap = Phrasing(graph, random, is_factual=True), compute_min_gap(graph)
    lefts = {node.text: node.bbox.centre[0] for node in graph.list_nodes("category")}
    readings = [reading for reading in list_readings(graph) if reading.category in lefts]
    readings.sort(key=lambda reading: lefts[reading.category])
    for series, points in group_by_series(readings).items():
        slots: dict[str, Any] = {"c": series} if series else {}
        suffix = "_of_series" if series else ""
        signs = []
        for start, end in pairwise(points):
            change = compute_difference(end, start)
            signs.append((change > min_gap) - (change < -min_gap))
            if signs[-1]:
                answer, other = map(get_term, ("rises", "falls")[:: signs[-1]])
                yield phrasing.create_question(
                    f"change{suffix}", answer, [other], a=start.category, b=end.category, **slots
                )
        course = COURSES.get(tuple(sign for sign, _ in groupby(signs)))
        if course and len(points) > 2 and "values" in graph.complete:
            options = map(get_term, COURSES.values())
            yield phrasing.create_question(
                f"course{suffix}", get_term(course), options, "choice", **slots
            )
