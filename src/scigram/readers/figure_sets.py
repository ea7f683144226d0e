"""The shared parts of figure datasets: records, image paths and SPIQA's JSON layout."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from scigram.core.errors import UserError
from scigram.readers.files import LAYOUT_ERRORS, find_file, parse_json, read_text


class FigureRecord(NamedTuple):
    """A row of the table of figure records. The fields are its column names."""

    image: str
    caption: str
    text: str
    paper: str | None
    kind: str
    number: str | None


class ImageResolver:
    """Resolve image paths relative to `file`, or to the dataset's standard image directories."""

    def __init__(self, file: Path) -> None:
        parent = file.absolute().parent
        extracted = sorted([*parent.glob("SPIQA_*Images*"), *parent.glob("*/SPIQA_*Images*")])
        self.file = file
        self.directories = [
            parent,
            parent / "png",
            parent / "images",
            parent.parent / "images",
            *extracted,
        ]

    def resolve_path(self, reference: str, location: str) -> str:
        """Return the path of the image `reference`. Raise UserError if it does not exist."""
        if path := find_file(reference, self.directories):
            return path
        raise UserError(
            f"{location}: the image {reference[:200]!r} is not there. Give its path relative to "
            f"{self.file.name}, or unpack the dataset's images beside that file."
        )


def read_keyed_records(path: Path) -> dict[str, dict[str, Any]]:
    """Return a JSON object of objects, as in SPIQA and CharXiv, or {} for any other format."""
    text = read_text(path) if path.suffix.lower() == ".json" else ""
    return parse_json(text, path) if re.match(r'\s*\{\s*"[^"]*"\s*:\s*\{', text) else {}


@contextmanager
def translate_layout_errors(path: Path) -> Iterator[None]:
    """Convert the errors that an unexpected layout of `path` causes into UserError."""
    try:
        yield
    except LAYOUT_ERRORS as error:
        raise UserError(
            f"{path}: is not in a layout that scigram reads ({error!r}). "
            "See docs/reference/stages/documents.md for the layouts."
        ) from error
