"""Read the user's labels of test questions: knowledge, reasoning, and need for the image."""

from pathlib import Path

import pandas as pd

from scigram.core.errors import UserError
from scigram.readers.tables import ID_NAMES, Row, read_rows

FIELDS = ["file", "where", "benchmark", "question_id", "dimension", "type"]
_DIMENSIONS = {
    "knowledge": r"knowledge_?type",
    "reasoning": r"reasoning_?type",
    "needs_image": r"(needs?|requires?)_(for_)?(the_)?(image|diagram)|(image|diagram)_needed",
}
_COLUMNS = {"question_id": ID_NAMES, "benchmark": r"dataset", **_DIMENSIONS}
_BOOLEAN_SPELLINGS = {
    "yes": ("yes", "y", "true", "1", "1.0"),
    "no": ("no", "n", "false", "0", "0.0"),
}


def read_question_labels(path: Path) -> pd.DataFrame:
    """Return a row for each non-empty label cell."""
    labels = []
    for row in read_rows(path, _COLUMNS, required={"question_id"}):
        for dimension in _DIMENSIONS:
            label = (
                _parse_needs_image(row) if dimension == "needs_image" else row.get_text(dimension)
            )
            if label:
                question_key = row.get_text("benchmark"), row.get_text("question_id")
                labels.append([str(path), row.where, *question_key, dimension, label])
    if not labels:
        raise UserError(f"{path}: has no labels. Fill in a column: {', '.join(_DIMENSIONS)}.")
    return pd.DataFrame(labels, columns=FIELDS)


def _parse_needs_image(row: Row) -> str:
    """Return "yes" or "no", or "" if the cell is empty."""
    value = row.get_text("needs_image")
    for label, spellings in _BOOLEAN_SPELLINGS.items():
        if value.lower() in spellings:
            return label
    if value:
        raise row.build_error(f"needs_image is {value!r}. Write yes or no.")
    return ""
