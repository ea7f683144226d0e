"""Formats a row of any table for the page: its text, options, scores and `rejected` reason."""

import json
from typing import Any

import pandas as pd

from scigram.core.redaction import remove_credentials, shorten_local_path
from scigram.core.tables import list_records

# The first of these that a table has is its rows' text.
TEXT_COLUMNS = [
    "question",
    "claim",
    "term",
    "text",
    "passage",
    "url",
    "caption",
    "title",
    "source",
    "scene_id",
]
DETAIL_COLUMNS = [
    *("best_wrong_option", "blind", "kind", "count", "facts", "license", "source", "section"),
    *("question_id", "rater", "item", "criterion", "file", "route", "tokens", "problem"),
    *("answer", "task", "quote", "statement"),
    *("diagram_type", "content", "error"),
]
MAX_CHARACTERS = 2000
# These columns can hold a path or a URL. Others hold prose, in which "/usr/bin" must stay as it is.
LOCATION_COLUMNS = {
    *("url", "page", "source", "file", "problem", "error"),
    *("benchmark", "model", "baseline", "rater", "raters"),
}


def redact_locations(row: dict[str, Any]) -> dict[str, Any]:
    """Return `row` without local directories or URL credentials, since a report gets shared."""
    redacted = {
        column: shorten_local_path(remove_credentials(row[column]))
        for column in LOCATION_COLUMNS
        if isinstance(row.get(column), str)
    }
    return row | redacted


def describe_rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    text = next((column for column in TEXT_COLUMNS if column in table), None)
    scores = [
        column for column in table.select_dtypes("floating") if not column.endswith(("_id", "_of"))
    ]
    main_columns = {text, "answer" if "options" in table else None}
    details = [
        column
        for column in dict.fromkeys([*scores, *DETAIL_COLUMNS])
        if column in table and column not in main_columns
    ]
    return [_describe_row(redact_locations(row), text, details) for row in list_records(table)]


def _describe_row(row: dict[str, Any], text: str | None, details: list[str]) -> dict[str, Any]:
    content = str(row[text] or "") if text else ""
    described = {
        "text": content[:MAX_CHARACTERS],
        "details": [(name, _format_value(row[name])) for name in details if row[name] is not None],
        "rejected": row.get("rejected"),
        "sha256": row.get("sha256"),
        "masks": row.get("masks") and _parse_masks(row["masks"]),
    }
    described |= {name: row.get(name) or None for name in ("answer_text", "explanation")}
    if row.get("answer_type") == "bbox":
        described["bbox"] = json.loads(row["answer_text"])  # in percent
    if row.get("options") is not None:
        described |= {"options": list(row["options"]), "answer": row.get("answer")}
    return {name: value for name, value in described.items() if value is not None}


def _format_value(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.4g}" if isinstance(value, float) else str(value)[:MAX_CHARACTERS]


def _parse_masks(masks: str) -> list[tuple[str, list[int]]]:
    return [(mask["letter"], mask["wipe"]) for mask in json.loads(masks)]
