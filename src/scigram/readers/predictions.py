"""Read predictions that an external model produced."""

import logging
from contextlib import suppress
from pathlib import Path

import pandas as pd

from scigram.core.errors import UserError
from scigram.core.options import PredictionOptions
from scigram.readers.files import UnexpectedContentError, read_json, walk_files
from scigram.readers.prediction_columns import (
    GENERIC_NAMES,
    PREDICTION_NAMES,
    PredictionColumns,
    choose_columns,
)
from scigram.readers.tables import ID_NAMES, TABLE_SUFFIXES, Row, normalize_column_names, read_rows

logger = logging.getLogger(__name__)

FIELDS = [
    *("file", "where", "column", "model", "benchmark", "condition", "method"),
    *("question_id", "predicted", "key"),
]
_COLUMNS = {
    "question_id": ID_NAMES,
    "model": r"model_(id|name)",
    "benchmark": r"dataset",
    # Listed so that `read_rows` finds the header by them, and refuses one that is repeated.
    **{name: name for name in sorted({"condition", "answer", *PREDICTION_NAMES, *GENERIC_NAMES})},
}


def read_predictions(path: Path, options: PredictionOptions | None = None) -> pd.DataFrame:
    """Return a row of text for each prediction, with the `format` and `order` of `options`.

    `key` is the correct answer, if the file has it next to the prediction.
    """
    options = options or PredictionOptions()
    requested_column = normalize_column_names([options.column], {})[0] if options.column else None
    predictions = []
    for file in _list_prediction_files(path):
        try:
            predictions += _read_file(file, requested_column)
        except UnexpectedContentError as error:
            if file == path:
                raise
            logger.warning("Skipped, as it holds no predictions: %s", error.message)
    if not predictions:
        raise UserError(
            f"{path}: holds no predictions. Give CSV or JSON rows of `question_id` and `predicted`."
        )
    table = pd.DataFrame(predictions, columns=FIELDS)
    if requested_column and requested_column not in table["column"].array:
        raise UserError(
            f"`prediction_column` is {options.column!r}, but no file at {path} has that column. "
            "Correct the name, or leave the setting out."
        )
    return table.assign(format=options.format or "", order=options.order or "")


def _list_prediction_files(path: Path) -> list[Path]:
    if not path.exists():
        raise UserError(
            f"There are no predictions at {path}. Set `prediction_files` to a file or a directory."
        )
    if not path.is_dir():
        return [path]
    return [
        file
        for file in walk_files(path, is_skipped=lambda _: True)
        if file.suffix.lower() in TABLE_SUFFIXES
    ]


def _read_file(file: Path, requested_column: str | None) -> list[list[str]]:
    rows = _read_predictions_by_id(file) if file.suffix.lower() == ".json" else []
    rows = rows or read_rows(file, _COLUMNS, required={"question_id"})
    if not rows:
        return []
    names = list(dict.fromkeys(name for row in rows for name in row.cells))
    columns = choose_columns(names, file, requested_column)
    return [_parse_row(row, file, columns) for row in rows]


def _read_predictions_by_id(file: Path) -> list[Row]:
    """Return the rows of {"ID": PREDICTION, ...}, at the top level or under "results".

    ScienceQA's scripts write this format. The list is empty for any other.
    """
    document = None
    with suppress(UserError):  # JSON lines under this suffix; the table reader reports the rest
        document = read_json(file)
    results = document.get("results", document) if isinstance(document, dict) else None
    if not isinstance(results, dict) or results.keys() & {"question_id", "id"}:
        return []
    if any(isinstance(value, list | dict) for value in results.values()):
        raise UnexpectedContentError(f'{file}: is not of the form {{"ID": "b", ...}}. Convert it.')
    return [
        Row(f"{file}, id {name}", {"question_id": name, "predicted": value})
        for name, value in results.items()
    ]


def _parse_row(row: Row, file: Path, columns: PredictionColumns) -> list[str]:
    if not row.get_text("question_id"):
        raise row.build_error("has no `question_id`. Fill it in, or delete the row.")
    location = str(file), row.where, columns.prediction
    run = (
        row.get_text("model") or file.stem,
        *map(row.get_text, ("benchmark", "condition", "method")),
    )
    correct_answer = row.get_text(columns.correct_answer) if columns.correct_answer else ""
    return [
        *location,
        *run,
        row.get_text("question_id"),
        row.get_text(columns.prediction),
        correct_answer,
    ]
