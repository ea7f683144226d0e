"""The list of an export's files with their SHA-256, and the check of the files against it."""

import json
import logging
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from scigram.core.hashing import compute_file_digest, compute_stat_digest

logger = logging.getLogger(__name__)

MANIFEST_FILE = "manifest.json"

# SHA-256 by relative path. Up to version 0.3.0, images and Parquet files had None.
Manifest = dict[str, str | None]
_MANIFEST_ADAPTER = TypeAdapter(Manifest)


def list_entries(directory: Path) -> Iterator[str]:
    """Yield the relative path of every file, symbolic link and empty directory."""
    for parent, subdirectories, files in os.walk(directory):
        relative_parent = Path(parent).relative_to(directory)
        prefix = f"{relative_parent.as_posix()}/" if relative_parent.parts else ""
        links = [name for name in subdirectories if Path(parent, name).is_symlink()]
        yield from (prefix + name for name in [*files, *links])
        if prefix and not subdirectories and not files:
            yield relative_parent.as_posix()


def write_manifest(directory: Path) -> None:
    manifest = _hash_files(directory, sorted(list_entries(directory)))
    (directory / MANIFEST_FILE).write_text(json.dumps(manifest, indent=0), encoding="utf-8")


def read_manifest(directory: Path) -> Manifest:
    """Return the manifest, or an empty one if it is missing, corrupt or another program's."""
    try:
        manifest = _MANIFEST_ADAPTER.validate_json((directory / MANIFEST_FILE).read_bytes())
    except FileNotFoundError, ValidationError:
        return {}
    return manifest if "lineage.json" in manifest else {}


def is_complete(directory: Path) -> bool:
    """Return True if `directory` has a manifest, and every file in it exists."""
    manifest = read_manifest(directory)
    return bool(manifest) and all((directory / name).is_file() for name in manifest)


def is_intact(directory: Path) -> bool:
    """Return True if every file of a complete export matches its SHA-256.

    An export can have tens of gigabytes, so it is hashed only if the size or a timestamp of some
    file has changed since it was last verified.
    """
    manifest = read_manifest(directory)
    stamp = _compute_stamp(directory, manifest)
    with suppress(FileNotFoundError):
        if _get_stamp_path(directory).read_bytes() == stamp:
            return True
    digests = _hash_files(directory, [name for name in manifest if manifest[name]])
    for name, sha256 in digests.items():
        if sha256 != manifest[name]:
            logger.warning("%s is corrupt or was edited: the export is outdated.", directory / name)
            return False
    _write_stamp(directory, stamp)
    return True


def mark_files_verified(directory: Path) -> None:
    """Record that the files, as they are now, match the manifest."""
    _write_stamp(directory, _compute_stamp(directory, read_manifest(directory)))


def _hash_files(directory: Path, names: list[str]) -> dict[str, str]:
    with ThreadPoolExecutor() as pool:
        digests = pool.map(
            compute_file_digest, (directory / name for name in names), buffersize=256
        )
        return dict(zip(names, digests, strict=True))


def _compute_stamp(directory: Path, manifest: Manifest) -> bytes:
    return compute_stat_digest(directory / name for name in [MANIFEST_FILE, *manifest]).encode()


def _write_stamp(directory: Path, stamp: bytes) -> None:
    with suppress(OSError):  # it is only a cache
        _get_stamp_path(directory).write_bytes(stamp)


def _get_stamp_path(directory: Path) -> Path:
    """Return a path outside the export, since the stamp is valid on this file system only."""
    return directory.with_name(f".verified-{directory.name}")
