"""Find the image of a question in a table, whatever its column is called."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from scigram.images.decoding import IMAGE_SUFFIXES
from scigram.readers.files import find_file
from scigram.readers.options import OPTION_COLUMN
from scigram.readers.tables import Row, convert_to_text

_IMAGE_COLUMN = re.compile(
    r"(question_?)?(image|img|picture|pic|photo|photograph|figure|fig|diagram|illustration)s?"
    r"(_?(path|file|name|url|uri|link|src|id)s?)*(_?\d+)?"
)
_NOT_AN_IMAGE_COLUMN = re.compile(r"question(_id)?|options|.*(answer|solution|explanation).*")
_NO_IMAGE = {"", "-", "false", "n/a", "na", "nan", "no", "none", "null", "[]"}
_IMAGE_MARKUP = re.compile(r"!\[[^\]]*\]\([^)]+\)|<img\s[^>]*src=", re.IGNORECASE)


class QuestionImage(NamedTuple):
    """Both fields are empty for a text-only question."""

    reference: str  # as written in the table
    path: str


def find_question_image(row: Row, directories: Sequence[Path]) -> QuestionImage:
    """Return the row's image. Raise UserError if it refers to one that cannot be used.

    An image that was ignored would not be removed from the training data.
    """
    references = _find_references(row)
    images: dict[str, str] = {}
    for _, reference in references:
        if path := find_file(reference, directories):
            images.setdefault(path, reference)
    if len(images) > 1:
        columns = ", ".join(dict.fromkeys(column for column, _ in references))
        raise row.build_error(
            f"has {len(images)} images (in {columns}), but a question takes one. "
            "Combine them into one file, or remove the others."
        )
    if images:
        path, reference = images.popitem()
        return QuestionImage(reference, path)
    if references:
        column, reference = references[0]
        raise row.build_error(
            f"the image {reference[:200]!r} is not there (column `{column}`). Give a path "
            "relative to this file, or remove the column if it has no images."
        )
    for column in ("question", "context"):
        if _IMAGE_MARKUP.search(row.get_text(column)):
            raise row.build_error(
                f"has an image inside `{column}`. Move its path to a column `image`."
            )
    return QuestionImage("", "")


def _find_references(row: Row) -> list[tuple[str, str]]:
    """Return (column, value) pairs: of the image columns, or else of values that name an image."""
    by_name, by_value = [], []
    for column, cell in row.cells.items():
        if _NOT_AN_IMAGE_COLUMN.fullmatch(column) or OPTION_COLUMN.fullmatch(column):
            continue
        for value in _flatten_cell(cell):
            if _IMAGE_COLUMN.fullmatch(column) and value.lower() not in _NO_IMAGE:
                by_name.append((column, value))
            elif _is_image_reference(value):
                by_value.append((column, value))
    has_file_name = any(_is_image_reference(value) for _, value in by_name)
    return by_name if has_file_name else by_name + by_value


def _flatten_cell(cell: Any) -> list[str]:
    """Return the texts in a cell, which may be a list, an object, or a list written into a CSV."""
    if isinstance(cell, dict):
        cell = list(cell.values())
    if isinstance(cell, list):
        return [text for item in cell for text in _flatten_cell(item)]
    text = convert_to_text(cell)
    if re.fullmatch(r"""\[["'].*["']\]""", text):
        return re.split(r"""["'],\s*["']""", text[2:-2])
    return [text]


def _is_image_reference(value: str) -> bool:
    suffix = PurePosixPath(value.partition("?")[0]).suffix.lower()
    return suffix in IMAGE_SUFFIXES or value.startswith("data:image/")
