"""The cells of a book's data table, as relations."""

import re
from collections.abc import Iterator, Sequence

from scigram.pipelines.synthesis.relations.drafts import Draft

MAX_CELL_LENGTH = 22
_NUMBER = re.compile(r"[-‒–−]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?")


def extract_cells(rows: Sequence[Sequence[str]], caption: str) -> Iterator[Draft]:
    """Yield a relation for each non-empty cell. Leading rows of one cell are the table's title."""
    start = next((index for index, row in enumerate(rows) if len(row) > 1), None)
    if start is None:
        return
    title = rows[0][0] if start and len(rows[0]) else caption
    header = [re.sub(r"\( ", "(", name) for name in rows[start]]
    # A row of another length has merged cells, so its cells' columns are unknown.
    body = [row for row in rows[start + 1 :] if len(row) == len(header) and row[0]]
    has_header = all(header[1:]) and not any(map(_NUMBER.fullmatch, header[1:]))
    for column, name in enumerate(header[1:], 1):
        cells = [(row[0], row[column]) for row in body if row[column]]
        is_numeric = 2 * sum(parse_number(text) is not None for _, text in cells) > len(cells)
        for label, text in cells:
            value, reason = parse_number(text), None
            if not has_header or header.count(name) > 1 or (is_numeric and value is None):
                reason = "irregular_table"
            elif len(text) > MAX_CELL_LENGTH:
                reason = "too_long"
            yield Draft("cell", label, header[0], name, value, reason, text, 0, title, "table")


def parse_number(text: str) -> float | None:
    """Return the value of a cell that is one plain number, or else None."""
    if not _NUMBER.fullmatch(text):
        return None
    return float(re.sub("[‒–−]", "-", text).replace(",", ""))
