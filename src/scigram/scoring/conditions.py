"""Evaluation conditions, and the question variants that each one produces."""

import logging
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import pandas as pd

from scigram.core.hashing import compute_digest
from scigram.core.tables import list_records
from scigram.questions.shuffling import list_rotation_orders

logger = logging.getLogger(__name__)

Condition = Literal["as_given", "image_removed", "image_swapped", "circular", "familiar_wording"]
AS_GIVEN: Condition = "as_given"
FAMILIAR_WORDING: Condition = "familiar_wording"
IMAGE_REMOVED: Condition = "image_removed"
IMAGE_CONDITIONS = [IMAGE_REMOVED, "image_swapped"]
WORDING_CONDITIONS = [AS_GIVEN, FAMILIAR_WORDING]  # these differ only in the prompt

Question = dict[str, Any]


class QuestionVariant(NamedTuple):
    """A question as it is shown to a model. `circular` has one variant per rotation."""

    condition: str
    row_index: int  # the question's index in its table
    question: Question
    order: Sequence[int]  # for each option shown, its index in the table's `options`


def build_variants(
    questions: pd.DataFrame, conditions: Sequence[str], seed: int
) -> list[QuestionVariant]:
    """Return the variants of each question. Image conditions skip questions without an image."""
    swaps = assign_swapped_images(questions, seed) if "image_swapped" in conditions else {}
    rows = list_records(questions)
    return [
        QuestionVariant(condition, row_index, variant, order)
        for condition in conditions
        for row_index, question in enumerate(rows)
        for variant, order in _generate_variants(question, condition, swaps)
    ]


def assign_swapped_images(questions: pd.DataFrame, seed: int) -> dict[tuple[str, str], str]:
    """Return, for each (benchmark, image), an image from another cluster of that benchmark."""
    swaps: dict[tuple[str, str], str] = {}
    for benchmark, rows in questions.dropna(subset="image").groupby("benchmark"):
        images = rows.groupby("cluster")["image"].unique()
        ring = [
            sorted(images[name])
            for name in sorted(images.index, key=lambda c: compute_digest(seed, c))
        ]
        if len(ring) == 1:
            logger.warning("%s has only one diagram, so there is none to swap in", benchmark)
            continue
        for cluster_images, next_images in zip(ring, [*ring[1:], ring[0]], strict=True):
            swaps |= {
                (benchmark, image): next_images[i % len(next_images)]
                for i, image in enumerate(cluster_images)
            }
    return swaps


def _generate_variants(
    question: Question, condition: str, swaps: dict[tuple[str, str], str]
) -> Iterator[tuple[Question, Sequence[int]]]:
    options, image = question["options"], question["image"]
    original_order = range(len(options))
    if condition in WORDING_CONDITIONS or (condition == "circular" and not len(options)):
        yield question, original_order
    elif condition == "circular":
        for order in list_rotation_orders(options):
            yield question | {"options": [options[index] for index in order]}, order
    elif condition == IMAGE_REMOVED and image:
        yield question | {"image": None}, original_order
    elif condition == "image_swapped" and (other := swaps.get((question["benchmark"], image))):
        yield question | {"image": other}, original_order
