"""Atomic replacement of an export directory, which preserves the user's files in it."""

import filecmp
import glob
import logging
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from scigram.core.files import is_staging_path, write_atomically
from scigram.core.hashing import compute_file_digest
from scigram.exports.manifest import (
    MANIFEST_FILE,
    Manifest,
    list_entries,
    mark_files_verified,
    read_manifest,
    write_manifest,
)

logger = logging.getLogger(__name__)

# Without a manifest, these files may be those of an earlier export, with outdated rows.
_DATA_FILE = re.compile(
    r"huggingface/\w+/(train|test)-\d{5}\.parquet"
    r"|(llava|llamafactory|urls)/(test/)?(align|vit|m3|vqa|tqa|mqa)\.jsonl?"
)
# These directories are loaded or published as a whole, so backups must not be inside them.
_WHOLE_DIRECTORIES = ("huggingface/", "urls/")
_BACKUP_DIRECTORY = "kept"


@contextmanager
def replace_export(export: Path) -> Iterator[Path]:
    """Yield an empty directory, which then replaces `export`."""
    export = export.resolve()  # it may be a link to a larger disk
    _recover_interrupted_export(export)
    with write_atomically(export) as new_directory:
        new_directory.mkdir()
        yield new_directory
        write_manifest(new_directory)
        _copy_user_files(export, new_directory)
    mark_files_verified(export)


def _recover_interrupted_export(export: Path) -> None:
    """Restore or delete the temporary directories that a killed export left next to `export`."""
    pattern = f".{glob.escape(export.name)}.{'[0-9a-f]' * 8}"
    for old in export.parent.glob(f"{pattern}.old"):
        if export.exists():
            shutil.rmtree(old)
        else:
            old.rename(export)
    for partial in filter(is_staging_path, export.parent.glob(f".{glob.escape(export.name)}.*")):
        shutil.rmtree(partial)


def _copy_user_files(old_directory: Path, new_directory: Path) -> None:
    """Copy every entry that the previous export did not write, or that was modified since."""
    manifest = read_manifest(old_directory)
    for name in list_entries(old_directory):
        source, target = old_directory / name, new_directory / name
        if _is_unmodified(old_directory, name, manifest) or _is_identical(source, target):
            continue
        was_exported = name in manifest if manifest else _DATA_FILE.fullmatch(name)
        if was_exported or target.exists():
            backup_name = _find_backup_name(old_directory, name)
            target = new_directory / backup_name
            logger.warning("The export replaces %s. Your version is now %s.", name, backup_name)
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir() and not source.is_symlink():
            target.mkdir()
        else:
            shutil.copy2(source, target, follow_symlinks=False)


def _is_unmodified(directory: Path, name: str, manifest: Manifest) -> bool:
    """Return True if the export that `manifest` describes wrote this file as it is now."""
    if name == MANIFEST_FILE:
        return bool(manifest)
    if name not in manifest or not (directory / name).is_file():
        return False
    return manifest[name] is None or manifest[name] == compute_file_digest(directory / name)


def _is_identical(source: Path, target: Path) -> bool:
    if source.is_symlink() or not target.exists():
        return False
    return target.is_dir() if source.is_dir() else filecmp.cmp(source, target, shallow=False)


def _find_backup_name(directory: Path, name: str) -> str:
    """Return the first relative path of the form `NAME.keptN` that `directory` does not have."""
    if name.startswith(_WHOLE_DIRECTORIES):
        name = f"{_BACKUP_DIRECTORY}/{name}"
    candidates = (f"{name}.kept{number}" for number in count(1))
    return next(path for path in candidates if not (directory / path).exists(follow_symlinks=False))
