"""Generation of masked images and of the questions about them."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from random import Random
from typing import Any

import numpy as np
import pandas as pd

from scigram.core.hashing import compute_digest
from scigram.core.progress import create_progress_bar
from scigram.core.tables import build_table
from scigram.core.threads import map_in_threads
from scigram.images.decoding import encode_png
from scigram.pipelines.synthesis.labels.grouping import choose_groups
from scigram.pipelines.synthesis.labels.masking import find_maskable_labels
from scigram.pipelines.synthesis.labels.options import LabelOptions, RelatedLabels
from scigram.pipelines.synthesis.labels.painting import paint
from scigram.protocols.models import ImageStore

TASK = "masked_label"
COLUMNS = {
    **dict.fromkeys(["question_id", "sha256", "image", "masks", "kind", "task"], "str"),
    "question": "str",
    "options": "object",
    "answer": "int64",
    "rejected": "str",
}
# Excludes the option letters (a to g) and letters that resemble digits.
LETTERS = "HJKLMNPRSTUVWXY"
LABEL_ANSWER_TEMPLATES = (
    "What does the letter {} mark in the diagram?",
    "What is labeled {} in this diagram?",
    "Which label belongs at {}?",
    "In the diagram, what does {} stand for?",
    "Identify what is marked {}.",
    "Which term should replace the letter {}?",
)
LETTER_ANSWER_TEMPLATES = (
    'Which letter marks "{}" in the diagram?',
    'At which letter does the label "{}" belong?',
    'Which letter in this diagram stands for "{}"?',
    'The label "{}" was replaced by a letter. Which one?',
    'Where does "{}" go in the diagram?',
)


def ask_label_questions(
    labels: pd.DataFrame, image_store: ImageStore, options: LabelOptions, related: RelatedLabels
) -> pd.DataFrame:
    """Return questions about images whose labels are masked with letters, and store the images.

    A diagram's questions depend only on its own labels, its pixels and the parameters.
    """
    labels = labels if options.enabled else labels.head(0)
    label_counts = labels["rejected"].isna().groupby(labels["sha256"]).transform("sum")
    diagrams = labels[label_counts >= options.min_hidden].groupby("sha256", sort=False)
    tables = (texts for _, texts in diagrams)
    results = map_in_threads(
        lambda texts: list(_generate_diagram_questions(texts, image_store, options, related)),
        tables,
    )
    bar = create_progress_bar("Hiding labels", "diagrams", results, total=diagrams.ngroups)
    return build_table(chain.from_iterable(bar), COLUMNS)


def _generate_diagram_questions(
    texts: pd.DataFrame, image_store: ImageStore, options: LabelOptions, related: RelatedLabels
) -> Iterator[dict[str, Any]]:
    sha256 = texts["sha256"].iloc[0]
    rng = Random(compute_digest(options.seed, sha256))
    image = image_store.open(sha256)
    letters = _list_unused_letters(texts)
    if len(letters) < options.max_hidden:
        return
    maskable_labels = find_maskable_labels(texts, np.asarray(image), options.min_hidden)
    asks_for_letter: dict[str, bool] = {}
    for group in choose_groups(maskable_labels, options, related, rng):
        labels_by_letter = dict(zip(rng.sample(letters, len(group)), group, strict=True))
        masks = [labels_by_letter[letter].build_mask(letter) for letter in sorted(labels_by_letter)]
        masked_image = image_store.put_rendered(encode_png(paint(image, masks)))
        shared = {
            "sha256": sha256,
            "image": masked_image,
            "masks": json.dumps(masks),
            "kind": "label",
            "task": TASK,
        }
        names = {letter: label.text for letter, label in labels_by_letter.items()}
        for letter in list(names)[: options.questions_per_picture]:
            # A label that is masked again gets the inverse question.
            asks_for_letter[names[letter]] = not asks_for_letter.get(
                names[letter], rng.random() < 0.5
            )
            question = _build_question(letter, names, asks_for_letter[names[letter]], rng)
            question_id = f"label-{compute_digest(sha256, masks, question)[:16]}"
            yield {"question_id": question_id, **shared, **question}


def _list_unused_letters(texts: pd.DataFrame) -> Sequence[str]:
    """Return the LETTERS that do not occur on their own in the diagram's `texts`."""
    used = re.findall(r"(?<![A-Za-z'’])[A-Za-z](?![A-Za-z])", " ".join(texts["text"]))
    return sorted(set(LETTERS) - set(map(str.upper, used)))


def _build_question(
    letter: str, names: dict[str, str], asks_for_letter: bool, rng: Random
) -> dict[str, Any]:
    order = rng.sample(list(names), len(names))
    if asks_for_letter:
        question, options = rng.choice(LETTER_ANSWER_TEMPLATES).format(names[letter]), order
    else:
        question, options = (
            rng.choice(LABEL_ANSWER_TEMPLATES).format(letter),
            [names[key] for key in order],
        )
    return {"question": question, "options": options, "answer": order.index(letter)}
