"""Grade prediction files from other tools against the correct answers."""

import logging
from typing import Any, get_args

import numpy as np
import pandas as pd

from scigram.core.errors import UserError, suggest_name
from scigram.core.options import PredictionFormat
from scigram.core.tables import list_records
from scigram.pipelines.evaluation.prediction_formats import (
    INDEX_FORMATS,
    parse_value,
    resolve_predictions,
)
from scigram.pipelines.evaluation.questions import KEYS, match_rows
from scigram.questions.answers import is_multiple_choice
from scigram.questions.grading import is_correct_option
from scigram.scoring.benchmarks import RELEASE_DEFECTS
from scigram.scoring.conditions import AS_GIVEN, IMAGE_CONDITIONS, Condition
from scigram.scoring.predictions import Prediction, grade_predictions
from scigram.scoring.runs import RUN_COLUMNS

logger = logging.getLogger(__name__)

# For each option order, the columns with the options and the index of the correct one.
ORDER_COLUMNS = {"source": ("source_options", "source_answer"), "shuffled": ("options", "answer")}
FILE_METHOD = "file"  # of predictions without a `method` column
SHUFFLED_P_VALUE = 0.01  # the largest fraction of valid files that is refused as shuffled


def mark_prediction_files(rows: pd.DataFrame | None, questions: pd.DataFrame) -> pd.DataFrame:
    """Return the graded predictions of the user's files.

    A question without a prediction is incorrect. One whose image is missing here is still graded.
    """
    if rows is None:
        return pd.DataFrame()
    rows = rows.assign(condition=rows["condition"].replace("", AS_GIVEN))
    rows = rows.assign(method=rows["method"].replace("", FILE_METHOD))
    for row in rows[~rows["condition"].isin(get_args(Condition))].itertuples():
        advice = suggest_name(row.condition, get_args(Condition))
        raise UserError(f"{row.where}: there is no condition {row.condition!r}. {advice}")
    files = rows.groupby("file", sort=False)
    rows = pd.concat(match_rows(file, questions, RUN_COLUMNS[1:]) for _, file in files)
    for row in rows[rows.duplicated([*RUN_COLUMNS, "question_id"])].itertuples():
        raise UserError(
            f"{row.where}: another file has {row.model}'s answer to {row.question_id!r} too. "
            "Give each model a file name, or a `model`, of its own."
        )
    gradable = questions[~questions["rejected"].isin(RELEASE_DEFECTS)].dropna(subset="answer")
    runs = rows.groupby(RUN_COLUMNS, sort=False)
    return pd.concat([_grade_run(run, gradable, *key) for key, run in runs], ignore_index=True)


def _grade_run(
    rows: pd.DataFrame,
    questions: pd.DataFrame,
    benchmark: str,
    model: str,
    condition: str,
    method: str,
) -> pd.DataFrame:
    run_questions = questions[questions["benchmark"] == benchmark]
    if condition in IMAGE_CONDITIONS:
        run_questions = run_questions[run_questions["has_image"]]
    answered = run_questions.merge(
        rows[[*KEYS, "file", "column", "predicted", "key", "format", "order"]]
    )
    choices = answered[is_multiple_choice(answered)]
    predictions = dict(zip(choices["question_id"], _build_predictions(choices), strict=True))
    for row in list_records(answered.drop(choices.index)):
        reason = None if row["predicted"] else "unparsed"
        predictions[row["question_id"]] = Prediction(None, reason, row["predicted"])
    if missing_count := len(run_questions) - len(answered):
        logger.warning(
            "%s has no prediction for %d of %s's %d questions. They count as wrong.",
            *(model, missing_count, benchmark, len(run_questions)),
        )
    table = grade_predictions(
        run_questions,
        [
            predictions.get(name, Prediction(None, "missing"))
            for name in run_questions["question_id"]
        ],
    )
    return table.assign(model=model, condition=condition, method=method)


def _build_predictions(rows: pd.DataFrame) -> list[Prediction]:
    """Return each prediction as an index into the shuffled options, as for a model that ran."""
    if rows.empty:
        return []
    key_formats = _find_key_formats(rows)
    default_formats = set().union(*key_formats.values()) & set(INDEX_FORMATS)
    indexes = {
        order: resolve_predictions(rows, ORDER_COLUMNS[order][0], default_formats)
        for order in _list_possible_orders(rows, key_formats)
    }
    if len(indexes) > 1:
        _require_source_order(rows, indexes["source"], indexes["shuffled"])
    order = "source" if "source" in indexes else "shuffled"
    return [
        Prediction(None, "unparsed", row["predicted"])
        if index is None
        else Prediction(_map_to_shuffled_index(index, row, order), None, row["predicted"])
        for index, row in zip(indexes[order], list_records(rows), strict=True)
    ]


def _find_key_formats(rows: pd.DataFrame) -> dict[str, set[str]]:
    """Return, for each order, the formats in which every `key` names the correct option."""
    keyed_rows = list_records(rows[rows["key"] != ""])
    if not keyed_rows:
        return {}
    key_formats = {
        order: {
            key_format
            for key_format in get_args(PredictionFormat)
            if all(_is_key_correct(row, order, key_format) for row in keyed_rows)
        }
        for order in ORDER_COLUMNS
    }
    if not any(key_formats.values()):
        raise UserError(
            f"{rows['file'].iloc[0]}: its correct answers differ from the benchmark's, so its "
            f"options were in another order, or `{rows['column'].iloc[0]}` is not the column with "
            "the predictions. Give each prediction as the option's text and remove the correct "
            "answers, or set `prediction_column`."
        )
    return key_formats


def _is_key_correct(row: dict[str, Any], order: str, key_format: str) -> bool:
    options_column, answer_column = ORDER_COLUMNS[order]
    options = list(row[options_column])
    index = parse_value(row["key"], options, key_format)
    return is_correct_option(index, options, row[answer_column])


def _list_possible_orders(rows: pd.DataFrame, key_formats: dict[str, set[str]]) -> list[str]:
    """Return one order if the keys or `prediction_order` decide. A key's text matches both."""
    matching_orders = [order for order, formats in key_formats.items() if formats]
    if len(matching_orders) == 1:
        return matching_orders
    configured_order = rows["order"].iloc[0]
    return [configured_order] if configured_order else list(ORDER_COLUMNS)


def _require_source_order(
    rows: pd.DataFrame, source_indexes: list[int | None], shuffled_indexes: list[int | None]
) -> None:
    """Raise UserError if the predictions match the shuffled options more often than by chance.

    A model that saw the source order knows nothing of the shuffle, whatever its accuracy.
    """
    from scipy.stats import binom

    source, shuffled = np.array(source_indexes, float), np.array(shuffled_indexes, float)
    is_positional = source == shuffled  # an option's text has another index in each order
    positional, indexes = rows[is_positional], source[is_positional]
    source_count = (positional["source_answer"] == indexes).sum()
    shuffled_count = (positional["answer"] == indexes).sum()
    if shuffled_count <= source_count:
        return
    probability = (1 / positional["options"].map(len)).mean()
    if binom.sf(shuffled_count - 1, len(positional), probability) < SHUFFLED_P_VALUE:
        raise UserError(
            f"{rows['file'].iloc[0]}: it seems to answer the shuffled `test_questions`: of "
            f"{len(positional)} values in `{rows['column'].iloc[0]}`, {shuffled_count} are correct "
            f"in that order, and {source_count} in the order of the benchmark's file or the "
            "export. Set `prediction_order` to shuffled or source."
        )


def _map_to_shuffled_index(index: int, question: dict[str, Any], order: str) -> int:
    options_column, answer_column = ORDER_COLUMNS[order]
    options = question[options_column]
    if is_correct_option(index, options, question[answer_column]):
        return question["answer"]
    matches = [  # two options may have the same text, so `list.index` is not enough
        shuffled_index
        for shuffled_index, option in enumerate(question["options"])
        if option == options[index] and shuffled_index != question["answer"]
    ]
    return index if index in matches else matches[0]
