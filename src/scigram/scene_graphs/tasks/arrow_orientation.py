"""The task `arrow_orientation`: whether an arrow points up, down, left or right."""

from collections.abc import Iterator
from itertools import pairwise
from math import dist
from random import Random

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import Point, SceneGraph
from scigram.scene_graphs.tasks.geometry import OPPOSITES
from scigram.scene_graphs.tasks.phrasing import Phrasing, get_term
from scigram.scene_graphs.tasks.topology import Topology

MIN_AXIS_RATIO = 2.0  # of the displacement along the named axis to that across it
MIN_STRAIGHTNESS = 0.9  # the distance between the ends, as a fraction of the line's length


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    topology, phrasing = Topology(graph), Phrasing(graph, random)
    for source, target, edge in topology.list_single_arrows():
        direction = _find_direction(edge.points)
        if not direction:
            continue
        answer = get_term(direction)
        distractors = [get_term(OPPOSITES[direction]), *map(get_term, OPPOSITES)]
        yield phrasing.create_question(
            "orientation_between", answer, distractors, a=source, b=target, is_unordered=True
        )
        if topology.is_complete and len(topology.successors[source]) == 1:
            yield phrasing.create_question("orientation_from", answer, distractors, a=source)
        if topology.is_complete and len(topology.lines) == 1:
            yield phrasing.create_question("orientation_only", answer, distractors)


def _find_direction(points: tuple[Point, ...]) -> str | None:
    """Return the direction of a nearly straight line that is near an axis, otherwise None."""
    length = sum(dist(*segment) for segment in pairwise(points))
    if not length or dist(points[0], points[-1]) < MIN_STRAIGHTNESS * length:
        return None
    x, y = points[-1][0] - points[0][0], points[-1][1] - points[0][1]
    if abs(x) > MIN_AXIS_RATIO * abs(y):
        return "right" if x > 0 else "left"
    if abs(y) > MIN_AXIS_RATIO * abs(x):
        return "down" if y > 0 else "up"
    return None
