"""The task `paths`: several steps along the arrows."""

from collections.abc import Iterator
from random import Random
from typing import Any

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.tasks.phrasing import Phrasing
from scigram.scene_graphs.tasks.topology import Topology, find_paths, format_path


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    topology, phrasing = Topology(graph), Phrasing(graph, random, is_factual=True)
    if not topology.is_flow or len(topology.labels) < 3:
        return
    orders = [phrasing.shuffle_texts(topology.labels, [label]) for label in topology.labels]
    distances = []
    for start, others in zip(topology.labels, orders, strict=True):
        paths = find_paths(topology.successors, start)
        yield from _ask_two_steps(topology, phrasing, start, others)
        reachable = [label for label in others if label in paths]
        unreachable = [label for label in others if label not in paths]
        if reachable:
            path = paths[reachable[0]]
            slots: dict[str, Any] = {"a": start, "b": path[-1], "detail": format_path(path)}
            distances.append((len(path) - 1, slots))
            if unreachable:
                yield phrasing.create_boolean("is_reachable", True, **slots)
                yield phrasing.create_boolean("is_reachable", False, a=start, b=unreachable[0])
    yield from phrasing.create_counts("distance", distances)


def _ask_two_steps(
    topology: Topology, phrasing: Phrasing, start: str, others: list[str]
) -> Iterator[Question]:
    walks = [
        [start, middle, end]
        for middle in topology.successors[start]
        for end in topology.successors[middle]
    ]
    if not walks or len(set(walks[0])) < 3:
        return
    _, middle, end = walks[0]
    detail = format_path(walks[0])
    if len(walks) == 1:
        yield phrasing.create_question("two_steps", end, [middle, *others], a=start, detail=detail)
    # The intermediate label is unique if every path to `end` passes through it.
    if end not in find_paths(topology.successors, start, removed=middle):
        distractors = [label for label in others if label != end]
        yield phrasing.create_question(
            "intermediate", middle, distractors, a=start, b=end, detail=detail
        )
