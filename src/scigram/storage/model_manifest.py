"""The record of the files that scigram wrote in a model directory, and checks against it."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, ValidationError

from scigram.core.errors import UserError
from scigram.core.files import write_atomically
from scigram.core.hashing import compute_digest, compute_file_digest
from scigram.storage.identities import compute_files_digest

FORMAT_VERSION = 1
MANIFEST_FILE = ".manifest.json"
MODELS_DIRECTORY = "06_models"


class _Versioned(BaseModel):
    format_version: int = FORMAT_VERSION


class ModelManifest(_Versioned):
    directory_name: str  # distinguishes the original from a user's copy
    stage: str | None  # None for an assembled student, which is not trained
    files: dict[str, str]  # SHA-256 by path, relative to the model directory
    log_files: dict[str, str] = {}  # SHA-256 by name, in the model's TensorBoard directory


def write_manifest(
    directory: Path, directory_name: str, stage: str | None, log_files: Iterable[Path] = ()
) -> None:
    """Record the files in `directory`, whose final name is `directory_name`."""
    paths = sorted(path for path in directory.rglob("[!.]*") if path.is_file())
    manifest = ModelManifest(
        directory_name=directory_name,
        stage=stage,
        files={path.relative_to(directory).as_posix(): compute_file_digest(path) for path in paths},
        log_files={path.name: compute_file_digest(path) for path in sorted(log_files)},
    )
    with write_atomically(directory / MANIFEST_FILE) as staging_path:
        staging_path.write_text(manifest.model_dump_json(indent=1), encoding="utf-8")


def read_manifest(directory: Path) -> ModelManifest | None:
    """Return the manifest of `directory`, or None if it is missing or invalid."""
    try:
        content = (directory / MANIFEST_FILE).read_bytes()
        if _Versioned.model_validate_json(content).format_version > FORMAT_VERSION:
            raise UserError(f"{directory} was written by a newer scigram. Upgrade scigram.")
        return ModelManifest.model_validate_json(content)
    except FileNotFoundError, NotADirectoryError, ValidationError:
        return None


def find_changed_files(directory: Path, digests: dict[str, str]) -> list[str]:
    """Return the keys of `digests` whose file in `directory` is missing or has another SHA-256."""
    return [
        name
        for name, expected_digest in digests.items()
        if not (directory / name).is_file()
        or compute_file_digest(directory / name) != expected_digest
    ]


def find_damaged_files(data_root: Path, directory: Path, use_cache: bool = True) -> list[str]:
    """Return the files of the model in `directory` that no longer match its manifest.

    A directory with no manifest has none, and neither has a user's copy, which they may edit.
    With `use_cache`, files are hashed only when their sizes or timestamps have changed.
    """
    if not (directory / MANIFEST_FILE).is_file():
        return []
    directory = directory.resolve()
    if directory != (data_root / MODELS_DIRECTORY / directory.name).resolve():
        return []
    manifest = read_manifest(directory)
    if manifest is None:
        return [MANIFEST_FILE]
    if manifest.directory_name != directory.name:
        return []
    if use_cache and _matches_cached_digest(data_root, directory, manifest):
        return []
    return find_changed_files(directory, manifest.files)


def _matches_cached_digest(data_root: Path, directory: Path, manifest: ModelManifest) -> bool:
    digests = {directory / name: sha256 for name, sha256 in manifest.files.items()}
    if not all(path.is_file() for path in digests):
        return False
    expected_digest = compute_digest([(path.name, digests[path]) for path in sorted(digests)])
    return compute_files_digest(data_root, digests) == expected_digest


def require_undamaged_model(data_root: Path, directory: Path, use_cache: bool = True) -> None:
    """Raise UserError if `find_damaged_files` finds any. The directory is left as it is."""
    damaged_files = find_damaged_files(data_root, directory, use_cache)
    if damaged_files:
        raise UserError(
            f"The model {directory} is damaged or was changed after scigram wrote it: "
            f"{', '.join(damaged_files)}. Restore the files, or rename or delete the directory, "
            "and the same command builds the model again. To use the changed files as they are, "
            f"delete {directory / MANIFEST_FILE}."
        )
