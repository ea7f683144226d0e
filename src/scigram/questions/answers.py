"""The answers in a table of questions. A table without `answer_type` has only choice questions."""

from collections.abc import Mapping
from typing import Any

import pandas as pd


def get_answer_type(question: Mapping[str, Any]) -> str:
    """Return the `answer_type` of one row."""
    answer_type = question.get("answer_type")
    return answer_type if isinstance(answer_type, str) else "choice"


def is_multiple_choice(questions: pd.DataFrame) -> pd.Series:
    """Return True for each question whose `answer` is an index into its `options`."""
    if "answer_type" not in questions:
        return pd.Series(True, questions.index)
    return questions["answer_type"].fillna("choice") == "choice"


def get_correct_answers(questions: pd.DataFrame) -> pd.Series:
    """Return each question's correct option or its `answer_text`, or null if it has neither."""
    choices = questions[is_multiple_choice(questions)]
    pairs = zip(choices["options"], choices["answer"], strict=True)
    texts = [None if pd.isna(answer) else options[answer] for options, answer in pairs]
    answers = questions.reindex(columns=["answer_text"])["answer_text"].astype("str")
    answers[is_multiple_choice(questions)] = pd.array(texts, "str")
    return answers
