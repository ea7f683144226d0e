"""A model's answers to the questionnaire."""

from string import ascii_uppercase
from typing import Any

import numpy as np
import pandas as pd

from scigram.core.tables import list_records
from scigram.pipelines.review.protocols import ModelRater
from scigram.pipelines.review.questionnaire import build_questionnaire, is_applicable
from scigram.pipelines.review.schemas import MODEL
from scigram.protocols.models import ChoiceRequest, Prompt

COLUMNS = ["sample", "rater", "labelled_by", "item", "criterion", "answer"]


def rate_with_model(
    sample: pd.DataFrame, model: ModelRater | None, prompt: Prompt, level: str
) -> pd.DataFrame:
    """Return the ratings of `model` for each item of `sample`, or no rows without a model.

    The answers are offered in both orders, which cancels position bias.
    """
    if model is None:
        return pd.DataFrame(columns=COLUMNS, dtype="str")
    criteria = build_questionnaire(level)
    tasks = [(item, c) for item in list_records(sample) for c in criteria if is_applicable(c, item)]
    requests = [
        _build_request(item, criterion.question, answers, prompt)
        for item, criterion in tasks
        for answers in (criterion.answers, criterion.answers[::-1])
    ]
    probabilities = model.choose(requests, "Reviewing")
    identity = model.identity()
    rater = identity.get("model") or identity["service"]
    rows = []
    results = zip(tasks, probabilities[::2], probabilities[1::2], strict=True)
    for (item, criterion), forward, backward in results:
        answer = criterion.answers[np.add(forward, backward[::-1]).argmax()]
        rows.append((item["sample"], rater, MODEL, item["item"], criterion.name, answer))
    return pd.DataFrame(rows, columns=COLUMNS, dtype="str")


def _build_request(
    item: dict[str, Any], question: str, answers: tuple[str, ...], prompt: Prompt
) -> ChoiceRequest:
    lettered_answers = list(zip(ascii_uppercase, answers, strict=False))
    text = prompt.fill(
        kind=item["kind"],
        text=item["text"],
        options=list(item["options"]),
        key=item["answer"],
        question=question,
        answers=lettered_answers,
    )
    return ChoiceRequest(
        text, tuple(f"Answer: {letter}" for letter, _ in lettered_answers), item["image"]
    )
