"""The task `containment`: which labels are inside which sets or frames."""

from collections.abc import Iterator
from itertools import combinations
from random import Random
from typing import Any

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.tasks.phrasing import Phrasing


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    if "groups" not in graph.complete:
        return
    phrasing = Phrasing(graph, random, is_factual=True)
    names = {group.id: group.text for group in graph.list_nodes("group")}
    memberships = {
        node.text: {names[group] for group in node.groups if group in names}
        for node in sorted(graph.list_nodes("label"), key=lambda node: node.text)
    }
    groups = sorted(names.values())
    for group in groups:
        inside = [label for label in memberships if group in memberships[label]]
        yield from _ask_member(phrasing, "member", inside, list(memberships), a=group)
        if 0 < len(inside) < len(memberships):
            for label in memberships:
                yield phrasing.create_boolean("is_member", label in inside, a=label, b=group)
        if graph.diagram_type == "venn":
            exclusive = [label for label in inside if len(memberships[label]) == 1]
            yield from _ask_member(phrasing, "member_only", exclusive, list(memberships), a=group)
    for first, second in combinations(groups, 2):
        shared = [label for label in memberships if {first, second} <= memberships[label]]
        yield from _ask_member(
            phrasing, "member_both", shared, list(memberships), a=first, b=second
        )
    for label, containers in memberships.items():
        if len(containers) == 1 and len(groups) > 1:
            yield phrasing.create_question(
                "container", min(containers), phrasing.shuffle_texts(groups), a=label
            )


def _ask_member(
    phrasing: Phrasing, variant: str, members: list[str], labels: list[str], **slots: Any
) -> Iterator[Question]:
    others = phrasing.shuffle_texts(labels, members)
    if members and others:
        yield phrasing.create_question(
            variant, phrasing.draw_item(members), others, "choice", **slots
        )
