"""Stable digests of values and files."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic_core import to_json

SHA256 = "[0-9a-f]{64}"  # a regular expression


def compute_digest(*values: Any) -> str:
    """Return the SHA-256 of JSON-like values, dataclasses and pydantic models."""
    return hashlib.sha256(to_json(values)).hexdigest()


def compute_file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def compute_stat_digest(paths: Iterable[Path]) -> str:
    """Return a digest of metadata, which changes when a file is added, removed or modified.

    The ctime changes even when a copy restores a file's size and modification time.
    """
    stamps = []
    for path in sorted(paths):
        stat = path.stat() if path.exists() else None
        stamps.append((str(path), stat and (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)))
    return compute_digest(stamps)
