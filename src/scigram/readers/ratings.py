"""Read raters' files, as saved by the review page or a spreadsheet."""

from pathlib import Path

import pandas as pd

from scigram.core.errors import UserError
from scigram.readers.files import walk_files
from scigram.readers.tables import WORKBOOK_SUFFIXES, read_rows

COLUMNS = {
    "sample": r"sample_id",
    "rater": r"rater_name|reviewer|name",
    "item": r"item_id",
    "criterion": r"criteria",
    "answer": r"rating",
    "labelled_by": r"labeled_by",
}
REQUIRED_COLUMNS = set(COLUMNS) - {"labelled_by"}
# A file with one of these suffixes must be valid. Any other is read if it holds ratings.
_STRICT_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl")


def list_rating_files(path: Path | None) -> list[Path]:
    """Return every visible file in the directory `path` and its subdirectories."""
    if path is None or not path.exists():
        return []
    files = sorted(walk_files(path)) if path.is_dir() else [path]
    table_stems = {file.stem for file in files if file.suffix.lower() in _STRICT_SUFFIXES}
    for file in files:
        if file.suffix.lower() in WORKBOOK_SUFFIXES and file.stem not in table_stems:
            raise UserError(f"{file}: is a workbook. Save it as {file.stem}.csv beside it.")
    return files


def read_ratings(files: list[Path]) -> pd.DataFrame:
    """Return every cell as text, with each row's `file` and its position in `where`.

    A file that cannot be read has one row, with the cause in `problem`.
    """
    rows = [row for file in files for row in _read_file(file)]
    return pd.DataFrame(rows, columns=[*COLUMNS, "file", "where", "problem"], dtype="str")


def _read_file(file: Path) -> list[dict[str, str]]:
    try:
        return [
            {column: row.get_text(column) for column in COLUMNS}
            | {"file": file.name, "where": row.where}
            for row in read_rows(file, COLUMNS, REQUIRED_COLUMNS)
        ]
    except UserError as error:
        if file.suffix.lower() in _STRICT_SUFFIXES:
            raise
        is_archive = file.suffix.lower() == ".zip"
        problem = f"{file}: is an archive. Extract it." if is_archive else error.message
        return [{"file": file.name, "problem": problem}]
