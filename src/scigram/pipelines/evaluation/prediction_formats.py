"""Resolve a column of letters, numbers or texts to option indexes."""

import re
from string import ascii_lowercase

import pandas as pd

from scigram.core.errors import UserError
from scigram.questions.parsing import parse_answer

_INTEGER = re.compile(r"(\d{1,9})(?:\.0+)?")  # pandas writes 4.0 if the column has an empty cell
INDEX_FORMATS = {"index": 0, "index_from_1": 1}  # the number of the first option


def list_interpretations(value: str, options: list[str]) -> dict[str, int]:
    """Return the option index that `value` names in each format in which it is valid."""
    indexes = {}
    texts = [value]
    if len(value) == 1:
        indexes["letter"] = ascii_lowercase.find(value.lower())
    integer = _INTEGER.fullmatch(value)
    if integer:
        texts.append(integer[1])
        indexes |= {name: int(integer[1]) - first for name, first in INDEX_FORMATS.items()}
    for text in texts:
        if text and text in options:
            indexes.setdefault("text", options.index(text))
    return {name: index for name, index in indexes.items() if 0 <= index < len(options)}


def parse_value(value: str, options: list[str], value_format: str) -> int | None:
    """Return the index that `value` names in `value_format`, or else as a written response."""
    interpretations = list_interpretations(value, options)
    if value_format in interpretations:
        return interpretations[value_format]
    if value_format == "text" and "letter" in interpretations:
        lowercase_options = [option.lower() for option in options]
        value = value.lower()
        return lowercase_options.index(value) if value in lowercase_options else None
    return parse_answer(value, options)


def resolve_predictions(
    rows: pd.DataFrame, options_column: str, default_formats: set[str]
) -> list[int | None]:
    """Return the index in `options_column` of each row's `predicted`, or None if it names none.

    A value that is valid in several formats is read in the format that the other values prove,
    or in `default_formats` if they prove none. Raises UserError if that does not decide it.
    """
    pairs = list(zip(rows["predicted"], map(list, rows[options_column]), strict=True))
    interpretations = [list_interpretations(value, options) for value, options in pairs]
    configured_format = rows["format"].iloc[0]
    if any(configured_format in indexes for indexes in interpretations):
        return [parse_value(value, options, configured_format) for value, options in pairs]

    examples: dict[str, str] = {}  # for each format, a value that is valid in no other
    for (value, _), indexes in zip(pairs, interpretations, strict=True):
        if len(indexes) == 1:
            examples.setdefault(next(iter(indexes)), value)
    if len(examples) > 1 and examples.keys() & INDEX_FORMATS:
        mixture = " and ".join(f"{value!r} ({name})" for name, value in examples.items())
        raise _build_format_error(rows, f"mixes formats, such as {mixture}", list(examples))
    formats = set(examples) or default_formats

    resolved: list[int | None] = []
    for (value, options), indexes in zip(pairs, interpretations, strict=True):
        candidates = {indexes[name] for name in formats if name in indexes} or set(indexes.values())
        if len(candidates) > 1:
            alternatives = "position or its text" if "text" in indexes else "index from 0 or from 1"
            problem = f"has a value, {value!r}, that may be an option's {alternatives}"
            raise _build_format_error(rows, problem, list(indexes))
        resolved.append(candidates.pop() if candidates else parse_answer(value, options))
    return resolved


def _build_format_error(rows: pd.DataFrame, problem: str, formats: list[str]) -> UserError:
    return UserError(
        f"{rows['file'].iloc[0]}: the column `{rows['column'].iloc[0]}` {problem}. "
        f"Set `prediction_format` to {' or '.join(formats)}."
    )
