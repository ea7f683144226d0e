"""Proofs that scigram wrote a path and that it is unchanged.

Each `find_*_problem` function returns why the proof fails, or None if it holds. A name is never a
proof: names are checked only to tell an original from a user's copy.
"""

import re
from pathlib import Path

from pydantic import ValidationError

from scigram.core.files import is_staging_path
from scigram.core.hashing import SHA256, compute_file_digest
from scigram.datasets.base import LINEAGE_FILE, Lineage
from scigram.storage.model_manifest import MANIFEST_FILE, find_changed_files, read_manifest
from scigram.trainer.checksums import has_valid_checksum
from scigram.trainer.job import CHECKPOINT_FILE, ERROR_FILE, JOB_FILE, LENGTHS_FILE, Job

NO_RECORD = "no record that scigram wrote it"
MODIFIED = "edited or damaged since scigram wrote it"
BAD_CHECKSUM = "its checksum is missing or does not match"
EXTRA_FILES = "contains files or links that scigram has no record of"
COPY = "copied or renamed by hand"
SAVED_BY_HAND = "an edit that was saved by hand"
ASSEMBLED = "an assembled student, which training starts from"

# Kedro's timestamp. A save appends "1" to the newest version if the clock is behind it.
VERSION_NAME = re.compile(r"\d{4}-\d\d-\d\dT\d\d\.\d\d\.\d\d\.\d{3}Z1*")
FEATURE_NAME = re.compile(rf"\d+-[0-9a-f]{{24}}/{SHA256}")


def read_lineage(directory: Path) -> Lineage | None:
    """Return the lineage in `directory`, or None if it has none or another program's."""
    try:
        return Lineage.from_directory(directory)
    except KeyError, TypeError, ValidationError:
        return None


def read_job(workspace: Path) -> Job | None:
    """Return the training job in `workspace`, or None if it has no valid one."""
    try:
        return Job.model_validate_json((workspace / JOB_FILE).read_bytes())
    except FileNotFoundError, NotADirectoryError, ValidationError:
        return None


def find_version_problem(directory: Path, file_name: str) -> str | None:
    lineage = read_lineage(directory)
    if lineage is None:
        return NO_RECORD
    if not VERSION_NAME.fullmatch(directory.name):
        return COPY
    if lineage.edit_of or not lineage.made_from:
        return SAVED_BY_HAND
    return _find_directory_problem(directory, {file_name: lineage.content}, {LINEAGE_FILE})


def find_image_problem(path: Path) -> str | None:
    if not path.is_file() or not re.fullmatch(SHA256, path.name):
        return NO_RECORD
    if path.parent.name != path.name[:2]:
        return COPY
    return None if compute_file_digest(path) == path.name else MODIFIED


def find_model_problem(directory: Path) -> str | None:
    manifest = read_manifest(directory)
    if manifest is None:
        return NO_RECORD
    if manifest.directory_name != directory.name:
        return COPY
    if manifest.stage is None:
        return ASSEMBLED
    return _find_directory_problem(directory, manifest.files, {MANIFEST_FILE})


def find_log_problem(log_directory: Path, model_directory: Path) -> str | None:
    manifest = read_manifest(model_directory)
    if manifest is None:
        return NO_RECORD
    return _find_directory_problem(log_directory, manifest.log_files, set())


def find_workspace_problem(workspace: Path) -> str | None:
    job = read_job(workspace)
    if job is None:
        return NO_RECORD
    if job.workspace.name != workspace.name:
        return COPY
    names = {JOB_FILE, LENGTHS_FILE, ERROR_FILE, CHECKPOINT_FILE}
    names |= {path.name for path in workspace.iterdir() if is_staging_path(path)}
    checkpoint = workspace / CHECKPOINT_FILE
    if checkpoint.is_file() and not has_valid_checksum(checkpoint):
        return BAD_CHECKSUM
    return _find_directory_problem(workspace, {}, names)


def find_feature_problem(path: Path) -> str | None:
    if not path.is_file() or not FEATURE_NAME.fullmatch(f"{path.parent.name}/{path.name}"):
        return NO_RECORD
    return None if has_valid_checksum(path) else BAD_CHECKSUM


def _find_directory_problem(
    directory: Path, digests: dict[str, str], other_names: set[str]
) -> str | None:
    """Check that `directory` has the files in `digests`, and beyond them only `other_names`."""
    allowed_paths = {Path(name) for name in [*digests, *other_names]}
    allowed_paths |= {parent for path in allowed_paths for parent in path.parents}
    for path in directory.rglob("*"):
        if path.is_symlink() or path.relative_to(directory) not in allowed_paths:
            return EXTRA_FILES
    return MODIFIED if find_changed_files(directory, digests) else None
