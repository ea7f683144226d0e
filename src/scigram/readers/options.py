"""Read a question's options from any of the supported table formats."""

import ast
import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from scigram.readers.option_labels import (
    LETTERS,
    find_labels,
    has_certain_labels,
    parse_label,
    split_label,
)
from scigram.readers.tables import Row, convert_to_text

OPTION_COLUMN = re.compile(
    r"(?:(?:option|choice|answer|opt)_?)?([a-h])|(?:option|choice|answer|opt)_?(\d)"
)
_QUOTED = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_ITEM = re.compile(rf"({_QUOTED})(?=\s|,|$)|([^,\s][^,]*)")
_MISSING_VALUES = ("nan", "NaN", "null", "<NA>")


class RowOptions(NamedTuple):
    texts: list[str]
    labels: list[str]  # as in the file, in lower case; empty if it has none
    answer_is_label: bool = False  # implied by the layout, such as ARC's


def read_options(row: Row) -> RowOptions:
    """Return the row's options, without the labels that would be wrong after a shuffle."""
    options = _read_cells(row)
    texts = options.texts
    while texts and not texts[-1]:
        texts.pop()
    if not 2 <= len(texts) <= len(LETTERS):
        raise row.build_error(
            f"has {len(texts)} options ({texts!r}). Give 2 to {len(LETTERS)}: as a list, "
            "separated by |, or in columns a, b, c..."
        )
    if "" in texts:
        raise row.build_error(f"has an empty option in {texts!r}. Fill it in or remove it.")
    labels = [parse_label(label) or label.lower() for label in options.labels[: len(texts)]]
    if len(set(labels)) < len(labels):
        raise row.build_error(
            f"has two options with the same label in {labels!r}. Make them unique."
        )
    if has_certain_labels(texts) and labels in ([], find_labels(texts)):
        labels = find_labels(texts)
        texts = [split_label(text)[1] for text in texts]
    return RowOptions(texts, labels, options.answer_is_label)


def has_options(row: Row) -> bool:
    """Return True if any of the row's option cells is filled in."""
    return any(_read_cells(row).texts)


def _read_cells(row: Row) -> RowOptions:
    """Return the options as written, with the labels that the row's structure gives them."""
    value = row.cells.get("options")
    if isinstance(value, dict) and isinstance(value.get("text"), list):
        texts, labels = _convert_texts(row, value["text"]), value.get("label") or []
        if labels and len(labels) != len(texts):
            raise row.build_error(
                f"has the labels {labels!r} for {len(texts)} options. Give one each."
            )
        return RowOptions(texts, _convert_texts(row, labels), answer_is_label=bool(labels))
    if isinstance(value, dict):
        labels = sorted(value, key=str.lower)
        return RowOptions(_convert_texts(row, [value[label] for label in labels]), labels)
    if isinstance(value, list):
        return RowOptions(_convert_texts(row, value), [])
    if text := convert_to_text(value):
        return RowOptions(_convert_texts(row, _split_options(text)), [])
    matches = ((OPTION_COLUMN.fullmatch(name), cell) for name, cell in row.cells.items())
    cells = {match[1] or match[2]: cell for match, cell in matches if match}
    keys = sorted(cells)
    # A column's number is no label: beside option1 to option4, an answer may count from 0.
    labels = keys if all(key.isalpha() for key in keys) else []
    return RowOptions(_convert_texts(row, [cells[key] for key in keys]), labels)


def _convert_texts(row: Row, values: list[Any]) -> list[str]:
    if any(isinstance(value, list | dict) for value in values):
        raise row.build_error(f"options are {values!r}. Give a flat list of texts.")
    return [convert_to_text(value) for value in values]


def _split_options(text: str) -> list[str]:
    """Return the options in a list literal, or in text that is separated by | or newlines."""
    is_bracketed = text[0] + text[-1] in ("[]", "()")
    if not is_bracketed or re.search(r"[|\n].*[\[(]", _remove_quoted_strings(text)):
        return text.split("|" if "|" in text else "\n")
    # Parsed item by item, so that 007, 1.50 and None keep their spelling.
    items = _ITEM.findall(text[1:-1])
    # Among quoted strings, these are how pandas and JSON write a missing value.
    missing_values = _MISSING_VALUES if any(quoted for quoted, _ in items) else ()
    options = []
    for quoted, bare in items:
        if quoted:
            options.append(_parse_string_literal(quoted))
        else:
            options.append("" if bare.strip() in missing_values else bare)
    return options


def _remove_quoted_strings(text: str) -> str:
    return re.sub(_QUOTED, "", text)


def _parse_string_literal(quoted: str) -> str:
    with suppress(ValueError, SyntaxError):
        return str(json.loads(quoted) if quoted[0] == '"' else ast.literal_eval(quoted))
    return quoted[1:-1]
