"""Limits on the size and nesting depth of a user's files."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import yaml

from scigram.core.errors import UserError

MAX_FILE_BYTES = 10**9
MAX_DEPTH = 50
MAX_HTML_DEPTH = 500  # in an old page, each tag that is never closed adds a level
MAX_PARQUET_BYTES = 4 * 10**9  # uncompressed; the Hub shards a dataset into files of about 500 MB
MAX_PARQUET_ROWS = 10**6


class FileTooLargeError(OSError):
    pass


def read_limited_bytes(path: Path) -> bytes:
    """Return the bytes of `path`. Raise OSError if it is too large or not a regular file."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise FileTooLargeError(None, f"it is over the limit of {MAX_FILE_BYTES / 10**9:g} GB")
    if not path.is_file():
        raise OSError(None, "it is not an ordinary file")
    return path.read_bytes()


def build_depth_error(path: Path, limit: int = MAX_DEPTH) -> UserError:
    return UserError(
        f"{path}: is nested more than {limit} levels deep. "
        "Look for a tag, bracket or list that is never closed."
    )


def check_depth(
    root: Any, children: Callable[[Any], Iterable[Any]], path: Path, limit: int = MAX_DEPTH
) -> None:
    level = [root]
    for _ in range(limit):
        level = [child for node in level for child in children(node)]
        if not level:
            return
    raise build_depth_error(path, limit)


def check_yaml_depth(text: str, path: Path) -> None:
    """Check the depth from parser events, as constructing a deep document overflows the stack."""
    depth = 0
    for event in yaml.parse(text, Loader=yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise build_depth_error(path)
