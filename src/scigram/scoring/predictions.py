"""A model's prediction for one question, and the table of graded predictions."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from scigram.core.tables import list_records
from scigram.protocols.models import ChatResponse
from scigram.questions.answers import get_answer_type
from scigram.questions.grading import is_correct_response
from scigram.questions.parsing import parse_answer
from scigram.questions.turns import Question

QUESTION_COLUMNS = ["benchmark", "question_id", "category", "cluster", "answer"]
OPTIONAL_COLUMNS = ["answer_type", "answer_text", "counterfactual_id"]


class Prediction(NamedTuple):
    predicted: int | None  # None for a free-form question
    unanswered: str | None = None  # why no answer was given
    reply: str | None = None


def select_most_probable(probabilities: Sequence[float], choices: Sequence[str] = ()) -> Prediction:
    """Return the most probable option, or a tie, as when a served model names no option.

    Equal `choices` do not tie.
    """
    best_indexes = [
        index
        for index, probability in enumerate(probabilities)
        if math.isclose(probability, max(probabilities))
    ]
    distinct = {choices[index] for index in best_indexes} if choices else best_indexes
    return Prediction(best_indexes[0]) if len(distinct) == 1 else Prediction(None, "tie")


def parse_response(response: ChatResponse, question: Question, is_lettered: bool) -> Prediction:
    """Return the prediction in a generated `response`."""
    if get_answer_type(question) == "choice":
        # If truncated, "The answer is a" may have continued with "leaf".
        text = response.text if response.finished else f"{response.text}…"
        index = parse_answer(text, question["options"], is_lettered)
        is_answered = index is not None
    else:
        index, is_answered = None, response.finished and bool(response.text.strip())
    reason = "unparsed" if response.finished else "cut_off"
    return Prediction(index, None if is_answered else reason, response.text)


def grade_predictions(questions: pd.DataFrame, predictions: Sequence[Prediction]) -> pd.DataFrame:
    """Return each question with its prediction and `correct`, which is False if unanswered."""
    types = {"predicted": "Int64", "unanswered": "str", "reply": "str"}
    predicted = pd.DataFrame(predictions, columns=Prediction._fields, dtype=object).astype(types)
    table = questions.reindex(columns=[*QUESTION_COLUMNS, *OPTIONAL_COLUMNS])
    table = table.astype({"answer": "int64", **dict.fromkeys(OPTIONAL_COLUMNS, "str")})
    is_correct = list(map(_is_correct, list_records(questions), predictions, strict=True))
    table = table.reset_index(drop=True).join(predicted)
    return table.assign(correct=pd.Series(is_correct, dtype=bool))


def _is_correct(question: Question, prediction: Prediction) -> bool:
    if get_answer_type(question) == "choice":
        return prediction.predicted == question["answer"]
    return not prediction.unanswered and is_correct_response(question, prediction.reply or "")
