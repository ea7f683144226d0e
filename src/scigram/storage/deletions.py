"""Which files that are missing from a working copy may be deleted from the bucket."""

from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath

from scigram.core.hashing import compute_file_digest
from scigram.storage.layout import COMPLETION_FILE, WORKSPACE_SUFFIX, get_unit
from scigram.storage.sync_state import Entry


def find_intended_deletions(
    root: Path,
    entries: Mapping[str, Entry],
    local_names: Collection[str],
    pruned_paths: Collection[str] = (),
) -> set[str]:
    """Return the names in `entries` that are not in `local_names` because scigram deleted them.

    They are the files at or under `pruned_paths`, those of a replaced export, and the checkpoints
    of a finished model. Any other missing file stays in the bucket, and the next pull restores it.
    """
    missing_names = [name for name in entries if name not in local_names]
    superseded_units = {
        unit
        for unit in set(map(get_unit, missing_names))
        if _is_replaced_export(root, unit, entries) or _is_finished_workspace(root, unit)
    }
    return {
        name
        for name in missing_names
        if get_unit(name) in superseded_units or _is_pruned(name, pruned_paths)
    }


def _is_replaced_export(root: Path, unit: str, entries: Mapping[str, Entry]) -> bool:
    """Only an export has its lineage file at the top of its unit: a table has one per version."""
    name = f"{unit}/{COMPLETION_FILE}"
    try:
        return name in entries and compute_file_digest(root / name) != entries[name].sha256
    except FileNotFoundError:
        return False


def _is_finished_workspace(root: Path, unit: str) -> bool:
    return unit.endswith(WORKSPACE_SUFFIX) and (root / unit.removesuffix(WORKSPACE_SUFFIX)).is_dir()


def _is_pruned(name: str, pruned_paths: Collection[str]) -> bool:
    return any(str(path) in pruned_paths for path in [name, *PurePosixPath(name).parents])
