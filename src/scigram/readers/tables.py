"""Read the rows of a CSV, TSV, JSONL or JSON table, keeping every value's spelling."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from scigram.core.errors import UserError
from scigram.readers.files import UnexpectedContentError, parse_json, parse_json_lines, read_text

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
TABLE_SUFFIXES = (*_JSON_SUFFIXES, ".csv", ".tsv", ".txt")
WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")
# Aliases of the columns that several kinds of table have.
ID_NAMES = r"id|qid|pid|questionid"
IMAGE_NAMES = r"(image|img)_?(path|file|name|filename)|img|picture|figure|diagram"

_DELIMITERS = ",;\t|"
_MAX_HEADER_ROW = 30  # titles and notes may precede the header

csv.field_size_limit(2**31 - 1)  # a cell may hold a chapter

Columns = Mapping[str, str]  # column name -> regular expression of its aliases


@dataclass(frozen=True)
class Row:
    where: str  # file and line, for messages
    cells: dict[str, Any]  # by lower-case column name

    def get_text(self, column: str) -> str:
        """Return the cell of `column` as text. Raise UserError if it is a list or an object."""
        value = self.cells.get(column)
        if isinstance(value, list | dict):
            raise self.build_error(f"{column} is {value!r}, not text. Give it as one string.")
        return convert_to_text(value)

    def build_error(self, message: str) -> UserError:
        """Return a UserError with `message`, prefixed with the row's location."""
        return UserError(f"{self.where}: {message}")


def convert_to_text(value: Any) -> str:
    """Return `value` as stripped, normalized text, or "" for None and NaN."""
    if isinstance(value, bool):
        return str(value).lower()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return unicodedata.normalize("NFC", str(value)).replace("\xa0", " ").strip()


def read_rows(path: Path, columns: Columns, required: set[str]) -> list[Row]:
    """Return the table's non-empty rows, with the aliases in `columns` replaced by their names."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        raise UserError(f"{path}: is not a JSON, JSONL or CSV file. Save it as {path.stem}.csv.")
    text = read_text(path)
    if path.suffix.lower() not in _JSON_SUFFIXES:
        return list(_iter_csv_rows(text, path, columns, required))
    rows = [_build_json_row(*record, columns) for record in parse_json_records(text, path)]
    present_names = {name for row in rows for name in row.cells}
    if not required <= present_names:
        raise _build_missing_columns_error(
            path, required - present_names, ", ".join(sorted(present_names))
        )
    return [row for row in rows if any(map(convert_to_text, row.cells.values()))]


def normalize_column_names(header: list[str], columns: Columns) -> list[str]:
    """Return the `header` in snake case, with the first alias of each of `columns` renamed."""
    names = [re.sub(r"[\W_]+", "_", name.lower()).strip("_") for name in header]
    for column, aliases in columns.items():
        alias_indexes = [i for i, name in enumerate(names) if re.fullmatch(aliases, name)]
        if column not in names and alias_indexes:
            names[alias_indexes[0]] = column
    return names


def _build_missing_columns_error(
    path: Path, missing: set[str], header: str
) -> UnexpectedContentError:
    return UnexpectedContentError(
        f"{path}: needs the columns {', '.join(sorted(missing))}, but has {header[:200]!r}. "
        "Add or rename them."
    )


def parse_json_records(text: str, path: Path) -> Iterator[tuple[str, Any]]:
    """Yield the location and value of each record in JSON lines or in one JSON document."""
    is_one_document = re.match(r"\s*(\[|\{(.*[^}\s])?[ \t]*\n)", text)
    if is_one_document:
        document = parse_json(text, path)
        for number, record in enumerate(document if isinstance(document, list) else [document], 1):
            yield f"{path}, record {number}", record
        return
    yield from (
        (f"{path}, line {number}", record) for number, record in parse_json_lines(text, path)
    )


def _build_json_row(location: str, record: Any, columns: Columns) -> Row:
    if not isinstance(record, dict):
        raise UnexpectedContentError(
            f"{location}: {str(record)[:60]!r} is not a JSON object. Write one {{...}} per row."
        )
    return Row(
        location,
        dict(zip(normalize_column_names(list(record), columns), record.values(), strict=True)),
    )


def _iter_csv_rows(text: str, path: Path, columns: Columns, required: set[str]) -> Iterator[Row]:
    delimiter, header_line, header = _find_header(text, path, columns, required)
    names = normalize_column_names(header, columns)
    if repeated := [name for name in columns if names.count(name) > 1]:
        raise UserError(f"{path}, line {header_line}: has two {repeated[0]} columns. Remove one.")
    records = list(_iter_csv_records(text + "\n\n", delimiter))
    if records[-1][1]:  # an open quote consumed the appended empty line
        raise UserError(f"{path}, line {records[-1][0]}: a quote is never closed. Close it.")
    for line_number, cells in records:
        if line_number <= header_line or cells == header or not "".join(cells).strip():
            continue
        row = Row(f"{path}, line {line_number}", dict(zip(names, cells, strict=False)))
        if extra := "".join(cells[len(names) :]).strip():
            raise row.build_error(
                f"has more cells than the header ({extra[:60]!r} is left over). "
                f"Put quotes around cells that contain {delimiter!r}."
            )
        yield row


def _find_header(
    text: str, path: Path, columns: Columns, required: set[str]
) -> tuple[str, int, list[str]]:
    """Return the delimiter, line number and cells of the row that names the most `columns`."""
    candidates = []
    for delimiter in _DELIMITERS:
        for line, cells in islice(_iter_csv_records(text, delimiter), _MAX_HEADER_ROW):
            names = set(normalize_column_names(cells, columns))
            if required <= names:
                candidates.append((len(names & set(columns)), -line, delimiter, cells))
    if not candidates:
        raise _build_missing_columns_error(path, required, text.strip().partition("\n")[0])
    _, negated_line, delimiter, cells = max(candidates, key=lambda candidate: candidate[:2])
    return delimiter, -negated_line, cells


def _iter_csv_records(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the starting line number and the cells of each record."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line_number = 1
    for cells in reader:
        yield line_number, cells
        line_number = reader.line_num + 1
