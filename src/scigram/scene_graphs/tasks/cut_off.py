"""The task `cut_off`: what the arrows no longer reach if one label is removed."""

from collections.abc import Iterator
from random import Random
from typing import Any

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.tasks.phrasing import Phrasing
from scigram.scene_graphs.tasks.topology import Topology, find_paths

MAX_START_COUNT = 2


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    topology, phrasing = Topology(graph), Phrasing(graph, random, is_factual=True)
    if not topology.is_flow:
        return
    labels = phrasing.shuffle_texts(topology.labels)
    reachable = {label: find_paths(topology.successors, label) for label in labels}
    starts = [label for label in labels if len(reachable[label]) > 3]
    for start in starts[:MAX_START_COUNT]:
        for removed in labels:
            if removed == start or removed not in reachable[start]:
                continue
            paths = find_paths(topology.successors, start, removed)
            others = phrasing.shuffle_texts(reachable[start], [start, removed])
            lost = [label for label in others if label not in paths]
            retained = [label for label in others if label in paths]
            if lost and retained:
                slots: dict[str, Any] = {"a": start, "b": removed}
                yield phrasing.create_question("cut_off", lost[0], retained, "choice", **slots)
                yield phrasing.create_boolean("is_retained", True, c=retained[0], **slots)
                yield phrasing.create_boolean("is_retained", False, c=lost[0], **slots)
