"""Verification of questions under every rotation of their options, with and without the image.

Averaging over rotations cancels the verifier's position bias.
"""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

import numpy as np
import pandas as pd

from scigram.core.tables import build_table, list_records
from scigram.pipelines.synthesis.options import CheckOptions
from scigram.protocols.models import ChatModel, ChoiceRequest, Prompt
from scigram.questions.shuffling import list_rotation_orders
from scigram.questions.turns import build_letter_request

SCORE_COLUMNS = {"key_probability": "float64", "key_lead": "float64", "best_wrong_option": "str"}

Row = dict[str, Any]


def check_questions(
    drafts: pd.DataFrame,
    verifier: ChatModel,
    prompt: Prompt,
    options: CheckOptions,
    calibration: dict[str, Any] | None = None,
) -> pd.DataFrame:
    """Return `drafts` with the verifier's scores, which are null for unchecked questions.

    `key_probability` is the correct answer's probability and `key_lead` its margin over the top
    distractor, `best_wrong_option`. `blind` is True if the image is not needed. A verifier
    that `calibration` found at chance checks no correct answer.
    """
    needs_check = drafts["rejected"].isna()
    is_at_chance = calibration is not None and bool(calibration["is_at_chance"])
    selected = drafts[needs_check & (options.key and not is_at_chance)]
    questions = list_records(selected)
    scores = map(
        _score_question,
        questions,
        compute_mean_probabilities(questions, verifier, prompt),
        strict=True,
    )
    checked = drafts.join(build_table(scores, SCORE_COLUMNS).set_axis(selected.index))
    # A question whose correct answer does not rank first is rejected at any threshold.
    candidates = checked[needs_check & ~(checked["key_lead"] <= 0)]
    is_text_only = pd.Series(pd.NA, checked.index, "boolean")
    if options.blind:
        is_text_only.loc[candidates.index] = False
        is_text_only.loc[_find_text_only_questions(candidates, verifier, prompt).index] = True
    return checked.assign(blind=is_text_only)


def compute_mean_probabilities(
    questions: Sequence[Row], verifier: ChatModel, prompt: Prompt
) -> list[np.ndarray]:
    """Return each question's option probabilities with its image, averaged over rotations."""
    return [
        rows.mean(axis=0)
        for rows in _score_rotations(questions, slice(None), verifier, prompt, True)
    ]


def compute_margin(probabilities: np.ndarray, answer: int) -> float:
    """Return the probability at index `answer` minus the highest other probability."""
    return float(probabilities[answer] - np.delete(probabilities, answer).max())


def _score_question(question: Row, probabilities: np.ndarray) -> tuple[float, float, str]:
    answer = question["answer"]
    top_distractor = np.delete(question["options"], answer)[
        np.delete(probabilities, answer).argmax()
    ]
    return probabilities[answer], compute_margin(probabilities, answer), str(top_distractor)


def _find_text_only_questions(
    questions: pd.DataFrame, verifier: ChatModel, prompt: Prompt
) -> pd.DataFrame:
    """Return the `questions` that are answered correctly without the image in every rotation.

    One incorrect answer excludes a question, so a single rotation is requested first.
    """
    for rotation_slice in (slice(-1, None), slice(-1)):
        answers = _score_rotations(list_records(questions), rotation_slice, verifier, prompt, False)
        pairs = zip(answers, questions["answer"], strict=True)
        questions = questions.loc[
            [all(compute_margin(row, answer) > 0 for row in rows) for rows, answer in pairs]
        ]
    return questions


def _score_rotations(
    questions: Sequence[Row],
    rotation_slice: slice,
    verifier: ChatModel,
    prompt: Prompt,
    with_image: bool,
) -> list[np.ndarray]:
    """Return a matrix per question: option probabilities by rotation and original option index."""
    if not questions:
        return []
    orders = [
        list_rotation_orders(list(question["options"]))[rotation_slice] for question in questions
    ]
    requests = [
        _build_request(question, order, prompt, question["sha256"] if with_image else None)
        for question, rotations in zip(questions, orders, strict=True)
        for order in rotations
    ]
    answers = iter(verifier.choose(requests, "Checking keys" if with_image else "Answering blind"))
    return [
        np.array([np.array(next(answers))[np.argsort(order)] for order in rotations])
        for rotations in orders
    ]


def _build_request(
    question: Row, order: list[int], prompt: Prompt, image: str | None
) -> ChoiceRequest:
    options = [
        (ascii_uppercase[i], question["options"][source_index])
        for i, source_index in enumerate(order)
    ]
    text = prompt.fill(
        question=question["question"], options=options, context=question.get("context")
    )
    return build_letter_request(text, len(options), image)
