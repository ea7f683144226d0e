"""Decide which column of a prediction file holds the predictions, and which the correct answers."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from scigram.core.errors import UserError
from scigram.readers.files import UnexpectedContentError

_PREFIXES = ["pred", "predicted", "model", "extracted", "generated"]
_SUFFIXES = ["answer", "letter", "option", "choice", "label", "output", "response", "prediction"]
# Only a model's output has these names.
PREDICTION_NAMES = {
    *("predicted", "pred", "preds", "predict", "prediction", "predictions"),
    *map("_".join, product(_PREFIXES, _SUFFIXES)),
}
# Other datasets use these names for the question or for the reference answer.
GENERIC_NAMES = {"reply", "response", "output", "completion", "choice", "generated_text", "text"}
CORRECT_ANSWER_NAMES = ["correct_answer", "true_answer", "ground_truth", "gold", "target", "key"]
# The empty name is that of the index which pandas writes.
RUN_NAMES = {"question_id", "model", "benchmark", "condition", "id", "index", "unnamed_0", ""}
METADATA_NAMES = {
    *("question", "prompt", "options", "choices", "context", "hint", "image", "category"),
    *("subject", "split", "answer_id", "metadata", "score", "correct", "confidence"),
}


class PredictionColumns(NamedTuple):
    prediction: str
    correct_answer: str | None


def choose_columns(names: Sequence[str], file: Path, requested: str | None) -> PredictionColumns:
    """Return the columns to read. `requested` decides if `names` contains it."""
    if requested is not None and requested in names:
        prediction = requested
    else:
        prediction = _infer_prediction_column(names, file)
    for name in [*CORRECT_ANSWER_NAMES, "answer"]:
        if name in names and name != prediction:
            return PredictionColumns(prediction, name)
    return PredictionColumns(prediction, None)


def _infer_prediction_column(names: Sequence[str], file: Path) -> str:
    if "predicted" in names:
        return "predicted"
    candidates = [name for name in names if name in PREDICTION_NAMES]
    if len(candidates) == 1:
        return candidates[0]
    known_names = RUN_NAMES | METADATA_NAMES | set(CORRECT_ANSWER_NAMES)
    candidates = [name for name in names if name not in known_names]
    listed_names = ", ".join(filter(None, names))
    if not candidates:
        raise UnexpectedContentError(
            f"{file}: needs the columns predicted and question_id, but has {listed_names}. "
            "Add or rename them, or set `prediction_column`."
        )
    if candidates == ["answer"] and _is_answer_a_prediction(names):
        return "answer"
    others = [name for name in candidates if name != "answer"]
    # Next to `answer`, `text` may as well be the question.
    if len(others) == 1 and others[0] in GENERIC_NAMES and set(candidates) != {"answer", "text"}:
        return others[0]
    raise UserError(
        f"{file}: cannot tell which of its columns ({listed_names}) holds the predictions. "
        "Set `prediction_column` to that column's name, or rename the column to `predicted`."
    )


def _is_answer_a_prediction(names: Sequence[str]) -> bool:
    """Return False if the file may be a copy of the benchmark, where `answer` is correct."""
    has_correct_answer = any(name in names for name in CORRECT_ANSWER_NAMES)
    return has_correct_answer or set(names) <= RUN_NAMES | {"answer"}
