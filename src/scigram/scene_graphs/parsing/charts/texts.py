"""The nodes of a chart's texts, and their roles."""

import re
from collections.abc import Sequence

import numpy as np

from scigram.images.bounding_box import BoundingBox, compute_enclosing_box
from scigram.protocols.models import TextBox
from scigram.scene_graphs.graph import Mark, Node, Role
from scigram.scene_graphs.parsing.block_scores import score_blocks
from scigram.scene_graphs.parsing.blocks import find_text_blocks
from scigram.scene_graphs.parsing.charts.numbers import Number
from scigram.scene_graphs.parsing.charts.scales import X, Y
from scigram.scene_graphs.parsing.confidence import (
    CONFIRMED,
    UNCERTAIN,
    is_confirmed_text,
    reconcile_duplicates,
)
from scigram.scene_graphs.parsing.roles import classify_block

TICK_AND_WORD = re.compile(r"[-\d.]+[A-Z][a-z]{3}")  # a label that OCR joined to a tick label
MAX_TITLE_OFFSET = 0.2  # from the plot's centre, of its width or height


def build_nodes(
    pixels: np.ndarray,
    lines: Sequence[TextBox],
    numbers: Sequence[Number],
    ticks: Sequence[Number],
    book_text: str,
) -> list[Node]:
    """Return a node for each of `numbers`, and for each block of `lines`."""
    nodes = []
    for index, number in enumerate(numbers):
        confidence = CONFIRMED if number in ticks else number.confidence  # by the fitted scale
        text, bbox = number.text, number.bbox
        nodes.append(Node(id=f"v{index}", text=text, bbox=bbox, role="note", confidence=confidence))
    blocks = find_text_blocks(pixels, lines)
    scores = score_blocks(blocks, max(pixels.shape), book_text)
    for index, block in enumerate(blocks):
        confidence = scores[index]
        is_whole = len(block.lines) == 1 and re.search(r"[^\W\d]{4}", block.text)
        is_reliable = is_whole and is_confirmed_text(block.text.split("(")[0].strip(), book_text)
        if any(map(_is_rotated, block.lines)) and not is_reliable:  # it may be read upside down
            confidence = min(confidence, UNCERTAIN)
        if TICK_AND_WORD.match(block.text):
            confidence = min(confidence, UNCERTAIN)
        has_letter = any(map(str.isalpha, block.text))
        role = classify_block(block, blocks, is_enclosed=False) if has_letter else "note"
        text, bbox = block.text, block.bbox
        nodes.append(Node(id=f"n{index}", text=text, bbox=bbox, role=role, confidence=confidence))
    return nodes[: len(numbers)] + reconcile_duplicates(nodes[len(numbers) :])


def _is_rotated(line: TextBox) -> bool:
    max_aspect_ratio = 2 if len(line.text) == 1 else 1.3
    return line.bottom - line.top > max_aspect_ratio * (line.right - line.left)


def assign_category_roles(nodes: Sequence[Node], marks: Sequence[Mark]) -> list[Node]:
    """Return `nodes` with the categories of `marks` marked.

    A category may include the axis title if it is central, and has more lines than all others.
    """
    category_ids = {mark.category for mark in marks}
    categories = [node for node in nodes if node.id in category_ids]
    updates: dict[str, dict] = {node.id: {"role": "category"} for node in categories}
    is_row = all(node.bbox.has_vertical_overlap(categories[0].bbox) for node in categories)
    if len(categories) > 1 and is_row:
        *others, tallest = sorted(categories, key=lambda node: node.bbox.height)
        centre = compute_enclosing_box(node.bbox for node in categories).centre[X]
        is_central = tallest.bbox.left < centre < tallest.bbox.right
        if is_central and tallest.bbox.height > 1.3 * others[-1].bbox.height:
            updates[tallest.id]["confidence"] = UNCERTAIN
    return [node.model_copy(update=updates.get(node.id)) for node in nodes]


def assign_title_roles(nodes: Sequence[Node], plot: BoundingBox) -> list[Node]:
    """Return `nodes` with the titles marked: the centred texts next to `plot`.

    `plot` includes the labels of both axes. Other texts below it or left of it become notes.
    """
    free = [node for node in nodes if node.role in ("label", "title", "note") and node.id[0] == "n"]
    centred = [
        n for n in free if abs(n.bbox.centre[X] - plot.centre[X]) < MAX_TITLE_OFFSET * plot.width
    ]
    above = [node for node in centred if node.bbox.centre[Y] < plot.top]
    below = sorted((n for n in centred if n.bbox.centre[Y] > plot.bottom), key=lambda n: n.bbox.top)
    left = [node for node in free if node.bbox.centre[X] < plot.left]
    roles: dict[str, Role] = {node.id: "note" for node in below + left}
    # A text above the plot may also annotate a curve, or be the title of the y axis.
    if len(above) == 1 and _is_title_case(above[0].text):
        roles[above[0].id] = "title"
    if below and -2 < below[0].bbox.top - plot.bottom < 2 * below[0].bbox.height:
        roles[below[0].id] = "x_axis"
    if (
        len(left) == 1
        and abs(left[0].bbox.centre[Y] - plot.centre[Y]) < MAX_TITLE_OFFSET * plot.height
    ):
        roles[left[0].id] = "y_axis"
    return [node.model_copy(update={"role": roles.get(node.id, node.role)}) for node in nodes]


def _is_title_case(text: str) -> bool:
    words = re.findall(r"[^\W\d]{3,}", text)
    return len(words) > 1 and sum(word[0].isupper() for word in words) > 0.7 * len(words)
