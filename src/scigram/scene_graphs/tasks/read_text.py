"""The task `read_text`: the title, the axis titles, and a label from its first letters."""

from collections.abc import Iterator
from random import Random

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.tasks.geometry import MAX_LABEL_COUNT, list_readable_nodes
from scigram.scene_graphs.tasks.phrasing import Phrasing

MAX_PREFIX_LENGTH = 2


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    # These have no options: a title or a prefix would be recognised among them without the image.
    phrasing = Phrasing(graph, random)
    for role in ("title", "x_axis", "y_axis"):
        nodes = graph.list_nodes(role)
        if len(nodes) == 1:
            yield phrasing.create_question(role, nodes[0].text)
    texts = {node.text.casefold() for node in graph.nodes}
    readable = dict.fromkeys(node.text for node in list_readable_nodes(graph))
    prefixes = {text[: min(len(text) // 3, MAX_PREFIX_LENGTH)]: text for text in readable}
    for prefix, text in list(prefixes.items())[:MAX_LABEL_COUNT]:
        is_unique = sum(other.startswith(prefix.casefold()) for other in texts) == 1
        # In a real figure, a capitalized word inside a block of text may start a label too.
        is_inside = prefix[:1].isupper() and any(f" {prefix}" in node.text for node in graph.nodes)
        if prefix.isalnum() and is_unique and not (is_inside and graph.diagram_type == "figure"):
            yield phrasing.create_question("completion", text, value=prefix)
