"""Extract the numeric cells of a table whose row and column are unambiguous."""

import re
from collections import Counter
from typing import NamedTuple

VALUE = re.compile(r"[−-]?\d+(?:[.,]\d+)*(?: ?%| ?± ?\d+(?:\.\d+)?| ?/ ?\d+)?")
_NOTES = re.compile(r" \((?:[^()]*(?:19|20)\d\d\w?|[↑↓])\)| ?\[[\d,–-]+\]|[*∗†‡]+")


class Cell(NamedTuple):
    row: str
    column: str
    value: str
    stub: str  # the heading of the first column, if it has one


def read_cells(content: str) -> list[Cell]:
    """Return the numeric cells of `content`, or none unless a single header row fits the rows.

    A multi-row header would be misread.
    """
    lines = [_NOTES.sub("", line).split(" | ") for line in content.splitlines()]
    lines = [line for line in lines if len(line) > 1 and not all(c[:1] == "(" for c in line)]
    if len(lines) < 3 or _has_values(lines[0]) or not _has_values(lines[1]):
        return []
    headings, *rows = lines
    width = max(map(len, rows))
    if width - len(headings) not in (0, 1):
        return []
    stub, *columns = [""] * (width - len(headings)) + headings
    name_counts = Counter([*columns, *(row[0] for row in rows)])
    return [
        Cell(row[0], column, value, stub)
        for row in rows
        if len(row) == width and name_counts[row[0]] == 1
        for column, value in zip(columns, row[1:], strict=True)
        if name_counts[column] == 1 and VALUE.fullmatch(value)
    ]


def _has_values(line: list[str]) -> bool:
    return any(VALUE.fullmatch(cell) for cell in line[1:])
