"""A walk of the `data_root` and the project, for whatever may refer to prunable data."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from scigram.core.files import is_staging_path
from scigram.datasets.base import LINEAGE_FILE

RAW_DIRECTORY = "01_raw"


@dataclass
class Inventory:
    """Every path has a resolved parent directory."""

    links: list[Path] = field(default_factory=list)
    lineage_directories: list[Path] = field(default_factory=list)  # versions and exports
    parquet_files: list[Path] = field(default_factory=list)
    staging_paths: list[Path] = field(default_factory=list)


def build_inventory(data_root: Path, project: Path) -> Inventory:
    """Return the inventory of `data_root`, plus the links anywhere in `project`."""
    inventory = Inventory()
    visited: set[Path] = set()
    roots = [data_root]
    while roots:
        for entry in _walk_entries(roots.pop(), visited):
            if entry.is_symlink():
                link = Path(entry)
                inventory.links.append(link)
                # Tables may be on another disk. A link in 01_raw leads to inputs, however large.
                if link.is_dir() and not link.is_relative_to(data_root / RAW_DIRECTORY):
                    roots.append(link.resolve())
            if entry.name == LINEAGE_FILE:
                inventory.lineage_directories.append(Path(entry).parent)
            elif entry.name.endswith(".parquet") and entry.is_file():
                inventory.parquet_files.append(Path(entry))
            elif _is_staging_entry(entry):
                inventory.staging_paths.append(Path(entry))
    entries = _walk_entries(project, visited)
    inventory.links += [Path(entry) for entry in entries if entry.is_symlink()]
    return inventory


def list_entries(directory: Path) -> list[os.DirEntry[str]]:
    """Return the entries of `directory`, or none if it is not a readable directory."""
    with suppress(OSError), os.scandir(directory) as entries:
        return list(entries)
    return []


def _walk_entries(directory: Path, visited: set[Path]) -> Iterator[os.DirEntry[str]]:
    """Yield the entries under `directory`, skipping git data and virtual environments."""
    if directory in visited or directory.name == ".git":
        return
    visited.add(directory)
    entries = list_entries(directory)
    if any(entry.name == "pyvenv.cfg" for entry in entries):
        return
    for entry in entries:
        yield entry
        if entry.is_dir(follow_symlinks=False) and not _is_staging_entry(entry):
            yield from _walk_entries(Path(entry), visited)


def _is_staging_entry(entry: os.DirEntry[str]) -> bool:
    return entry.name.startswith(".") and is_staging_path(Path(entry))
