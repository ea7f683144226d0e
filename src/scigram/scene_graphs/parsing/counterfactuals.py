"""Counterfactuals of a real figure: copies in which labels are swapped, replaced or moved."""

import re
from collections.abc import Sequence
from itertools import combinations, cycle, islice
from random import Random

import numpy as np
from PIL.Image import Image

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.parsing.confidence import CONFIDENT, NUMBER, QUANTITY
from scigram.scene_graphs.parsing.editing.editor import FigureEditor, LabelEdit
from scigram.scene_graphs.parsing.editing.slots import LabelSlot, extract_slot
from scigram.scene_graphs.parsing.editing.typesetting import typeset_text

# The first changes one thing. The others also make every label unpredictable from the drawing.
EDIT_KINDS = ("swap", "shuffle", "replace", "shuffle", "move")
MAX_SIZE_RATIO = 1.5  # of the line heights of two swapped labels, which ascenders also change
MAX_ATTEMPTS = 40  # edits that are tried for one counterfactual
MAX_REPLACEMENTS = 6


def create_counterfactuals(
    image: Image, graph: SceneGraph, random: Random, count: int, vocabulary: Sequence[str] = ()
) -> list[tuple[Image, SceneGraph]]:
    """Return up to `count` distinct edited copies of `image`, each with its scene graph.

    A node keeps its id and its edges. Words are replaced by terms of `vocabulary`.
    """
    image = image.convert("RGB")
    slots = _find_slots(np.asarray(image), graph) if count else []
    counterfactuals: list[tuple[Image, SceneGraph]] = []
    for kind in islice(cycle(EDIT_KINDS), 2 * count + 3 if slots else 0):
        editor = FigureEditor(image, graph)
        shuffled = random.sample(slots, len(slots))
        if kind == "move":
            _move_label(editor, shuffled, random)
        elif kind == "replace":
            _replace_labels(editor, shuffled, vocabulary, random)
        else:
            _swap_labels(editor, shuffled, 2 if kind == "swap" else len(slots))
        if editor.edited_ids and all(editor.graph != other for _, other in counterfactuals):
            counterfactuals.append((editor.image, editor.graph))
        if len(counterfactuals) == count:
            break
    return counterfactuals


def _find_slots(pixels: np.ndarray, graph: SceneGraph) -> list[LabelSlot]:
    labels = [node for node in graph.list_nodes("label") if node.confidence >= CONFIDENT]
    labels = [
        node
        for node in labels
        if not any(
            other is not node and other.bbox.pad(-1).overlaps(node.bbox) for other in graph.nodes
        )
    ]
    slots = (extract_slot(pixels, node, graph) for node in labels)
    return [slot for slot in slots if slot]


def _swap_labels(editor: FigureEditor, slots: Sequence[LabelSlot], max_label_count: int) -> None:
    pairs = (
        (first, second)
        for first, second in combinations(slots, 2)
        if not {first.node.id, second.node.id} & editor.edited_ids and _can_swap(first, second)
    )
    for first, second in islice(pairs, MAX_ATTEMPTS):
        editor.apply_edits(
            [
                LabelEdit(first, second.node.text, second.alpha),
                LabelEdit(second, first.node.text, first.alpha),
            ]
        )
        if len(editor.edited_ids) >= max_label_count:
            return


def _can_swap(first: LabelSlot, second: LabelSlot) -> bool:
    small, large = sorted((first.line_height, second.line_height))
    is_different = first.node.text.casefold() != second.node.text.casefold()
    return is_different and large <= MAX_SIZE_RATIO * small


def _replace_labels(
    editor: FigureEditor, slots: Sequence[LabelSlot], vocabulary: Sequence[str], random: Random
) -> None:
    for slot in slots[:MAX_REPLACEMENTS]:
        text = _choose_replacement(slot.node.text, vocabulary, random)
        if text and not any(text.casefold() in node.text.casefold() for node in editor.graph.nodes):
            alpha = typeset_text(text, slot)
            if alpha is not None:
                editor.apply_edits([LabelEdit(slot, text, alpha)])


def _choose_replacement(text: str, vocabulary: Sequence[str], random: Random) -> str | None:
    """Return `text` with another number, or a term of similar length in its case, or None."""
    if QUANTITY.fullmatch(text) and re.match(NUMBER, text):
        return re.sub(NUMBER, str(random.randint(2, 99)), text, count=1)
    terms = [term for term in vocabulary if term.isascii() and 3 < len(term) <= len(text) + 2]
    if not terms or not re.fullmatch(r"[A-Za-z ]{4,}", text):
        return None
    term = random.choice(terms)
    if text.isupper():
        return term.upper()
    return term[0].upper() + term[1:] if text[0].isupper() else term


def _move_label(editor: FigureEditor, slots: Sequence[LabelSlot], random: Random) -> None:
    """Move a label that no line or shape refers to, to a blank area next to the drawing."""
    graph, pixels = editor.graph, np.asarray(editor.image)
    linked_ids = {node_id for edge in graph.edges for node_id in (edge.source, edge.target)}
    free_slots = [
        slot
        for slot in slots
        if not (slot.has_leader or slot.node.shape_bbox or slot.node.groups)
        and slot.node.id not in linked_ids
    ]
    for slot in islice(cycle(free_slots), MAX_ATTEMPTS):
        old = BoundingBox.from_object(slot.node.bbox)
        x, y = random.randrange(graph.width) - old.left, random.randrange(graph.height) - old.top
        box = old.translate(x, y)
        is_far = max(abs(x) / graph.width, abs(y) / graph.height) > 0.3
        surroundings = box.pad_pixels(1.5 * slot.line_height)
        is_beside_text = any(surroundings.overlaps(node.bbox) for node in graph.nodes)
        if is_far and not is_beside_text and slot.is_clear(box, pixels):
            is_beside_drawing = np.ptp(pixels[surroundings.slices], axis=(0, 1)).max() > 100
            edit = LabelEdit(slot, slot.node.text, slot.alpha, box)
            if is_beside_drawing and editor.apply_edits([edit]):
                return
