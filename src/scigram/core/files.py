"""Atomic writes: after a kill or a power failure, a path has its old or its new content."""

import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from scigram.core.hashing import compute_digest

FLUSH_THREAD_COUNT = 16  # the file system merges concurrent flushes
STAGING_NAME = re.compile(r"\..*\.(?P<nonce>[0-9a-f]{8})(?P<checksum>[0-9a-f]{8})\.partial", re.S)


def make_staging_suffix() -> str:
    """Return a unique suffix for a hidden temporary path: a random nonce and its checksum."""
    nonce = uuid.uuid4().hex[:8]
    return f".{nonce}{compute_digest(nonce)[:8]}.partial"


def is_staging_path(path: Path) -> bool:
    """Return True if `make_staging_suffix` generated the suffix of `path`.

    A killed process leaves no record of its temporary paths, so the checksum is the proof.
    """
    match = STAGING_NAME.fullmatch(path.name)
    return match is not None and match["checksum"] == compute_digest(match["nonce"])[:8]


@contextmanager
def write_atomically(target: Path, flush: bool = True) -> Iterator[Path]:
    """Yield a hidden path to write a file or directory at, and rename it to `target` afterwards.

    `flush=False` skips fsync, for a file that is verified on reading and can be recomputed.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    staging_path = target.with_name(f".{target.name}{make_staging_suffix()}")
    try:
        yield staging_path
        if flush:
            flush_to_disk(staging_path)
        if target.is_dir():  # a directory cannot be renamed over a non-empty one
            previous_directory = target.rename(
                target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.old")
            )
            staging_path.rename(target)
            shutil.rmtree(previous_directory)
        else:
            staging_path.replace(target)
    finally:
        if staging_path.is_dir():
            shutil.rmtree(staging_path)
        staging_path.unlink(missing_ok=True)


def flush_to_disk(path: Path) -> None:
    """Fsync a file or a directory's files, so that a rename cannot reach the disk before them."""
    if not path.is_dir():
        return _fsync_files([path])
    files = [f"{directory}/{name}" for directory, _, names in os.walk(path) for name in names]
    with ThreadPoolExecutor(FLUSH_THREAD_COUNT) as pool:
        list(
            pool.map(
                _fsync_files,
                (files[index::FLUSH_THREAD_COUNT] for index in range(FLUSH_THREAD_COUNT)),
            )
        )


def _fsync_files(files: Iterable[str | Path]) -> None:
    for file in files:
        if not os.path.islink(file):  # noqa: PTH114 (an export keeps a user's links)
            with open(file, "rb", buffering=0) as stream:  # noqa: PTH123
                os.fsync(stream)
