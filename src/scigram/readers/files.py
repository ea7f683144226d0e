"""Find and read users' files, within the size and nesting limits."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit
from lxml import etree
from pyarrow import ArrowException

from scigram.core.errors import UserError
from scigram.core.limits import (
    MAX_DEPTH,
    FileTooLargeError,
    build_depth_error,
    check_depth,
    read_limited_bytes,
)
from scigram.readers.output_directories import is_output_directory

# The errors raised when a file does not have the expected layout.
LAYOUT_ERRORS = (LookupError, TypeError, AttributeError, ValueError, OSError, ArrowException)


class UnexpectedContentError(UserError):
    """A valid file with other content than requested. It is skipped when reading a directory."""


def walk_files(
    root: Path, is_skipped: Callable[[Path], bool] = lambda directory: False
) -> Iterator[Path]:
    """Yield every file below `root`, following symlinks.

    Hidden files, lock files, scigram's output and directories that match `is_skipped` are omitted.
    """
    visited = set()
    for directory, subdirectories, names in os.walk(root, followlinks=True):
        visited.add(os.path.realpath(directory))
        subdirectories[:] = [
            subdirectory.name
            for subdirectory in _list_visible_paths(directory, subdirectories)
            if not is_skipped(subdirectory)
            and os.path.realpath(subdirectory) not in visited
            and not is_output_directory(subdirectory, root)
        ]
        yield from _list_visible_paths(directory, names)


def _list_visible_paths(directory: str, names: list[str]) -> list[Path]:
    return [
        Path(directory, name)
        for name in sorted(names)
        if not name.startswith((".", "~$", "__MACOSX"))
    ]


def find_file(reference: str, directories: Iterable[Path]) -> str | None:
    """Return the path of `reference`, a POSIX or Windows path, in the first directory with it."""
    paths = (
        os.path.normpath(directory / reference.replace("\\", "/")) for directory in directories
    )
    return next(filter(os.path.isfile, paths), None)  # Path.is_file raises for a long name


def read_bytes(path: Path) -> bytes:
    try:
        return read_limited_bytes(path)
    except FileTooLargeError as error:
        raise UserError(f"{path}: {error.strerror}. Split it into smaller files.") from error
    except OSError as error:
        raise UserError(
            f"{path}: cannot be read ({error.strerror}). Give the path of a readable file."
        ) from error


def read_text(path: Path) -> str:
    """Return the text of a UTF-8, UTF-16 or Windows-1252 file, with Unix line endings."""
    text = UnicodeDammit(read_bytes(path), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        raise UserError(f"{path}: is not a text file. Save it again as UTF-8 text.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_xml(path: Path) -> etree._Element:
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities="internal", no_network=True, remove_comments=True
    )
    try:
        return etree.fromstring(read_text(path).lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        if re.search("Excessive depth|amplification|too long", error.msg):
            raise UserError(
                f"{path}: exceeds a limit for XML, which allows 256 levels, 10 MB of text in one "
                "node, and entities that make it five times as long. Export it again."
            ) from error
        raise UserError(
            f"{path}: broken XML ({error.msg}). Fix the file or download it again."
        ) from error


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), path)


def parse_json_lines(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    """Yield the line number and the record of each non-empty line."""
    for line_number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield line_number, parse_json(line, path, line_number)


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    """Return the parsed `text`, with numbers as strings, so that the option 1.50 stays 1.50."""
    try:
        document = json.loads(
            text, parse_int=str, parse_float=str, parse_constant=_parse_constant, strict=False
        )
    except RecursionError:
        raise build_depth_error(path) from None
    except json.JSONDecodeError as error:
        excerpt = error.doc[max(error.pos - 20, 0) : error.pos + 20]
        raise UserError(
            f"{path}, line {first_line + error.lineno - 1}: invalid JSON near {excerpt!r} "
            f"({error.msg}). Fix the line or export the file again."
        ) from error
    if text.count("[") + text.count("{") > MAX_DEPTH:
        check_depth(document, _list_nested_containers, path)
    return document


def _parse_constant(name: str) -> str | None:
    """Return None for NaN, which Python writes for an empty cell of pandas. Infinity stays text."""
    return None if name == "NaN" else name


def _list_nested_containers(node: Any) -> list[Any]:
    if not isinstance(node, list | dict):
        return []
    values = node.values() if isinstance(node, dict) else node
    return [value for value in values if isinstance(value, list | dict)]
