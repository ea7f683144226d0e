"""The task `order`: the rank and neighbors of a layer, an event or a step of a chain."""

from collections.abc import Iterator
from random import Random

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.tasks.phrasing import Phrasing, join_texts
from scigram.scene_graphs.tasks.topology import Topology

MAX_RANK = 4


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    phrasing = Phrasing(graph, random, is_factual=True)
    if graph.sequence and graph.order:
        order: str = graph.order
        labels = [graph.get_node(node_id).text for node_id in graph.sequence]
    else:
        order, labels = "arrows", Topology(graph).list_chain()
    if len(labels) < 3:
        return
    pairs = sorted(labels)
    partners = [phrasing.shuffle_texts(labels, [label])[0] for label in pairs]
    for direction, texts in (("forward", labels), ("backward", labels[::-1])):
        prefix, detail = f"{order}_{direction}", join_texts(texts)
        if order != "arrows":  # `endpoints`, `successor` and `predecessor` ask these of a chain
            yield phrasing.create_question(
                "order_first", texts[0], phrasing.shuffle_texts(texts), term=f"{prefix}_first"
            )
            for index, label in enumerate(texts[:-1]):
                distractors = texts[:index][-1:] + phrasing.shuffle_texts(texts, [label])
                yield phrasing.create_question(
                    "order_next", texts[index + 1], distractors, a=label, term=f"{prefix}_next"
                )
        for index, label in enumerate(texts[1:MAX_RANK], 1):
            distractors = phrasing.shuffle_texts(texts)
            yield phrasing.create_question(
                f"order_rank_{index + 1}", label, distractors, term=f"{prefix}_rank", detail=detail
            )
        for pair in dict.fromkeys(tuple(sorted(p)) for p in zip(pairs, partners, strict=True)):
            first, second = sorted(pair, key=texts.index)
            term = f"{prefix}_earlier"
            yield phrasing.create_question(
                "order_earlier", first, [second], a=first, b=second, term=term, is_unordered=True
            )
