"""An export is renamed, not replaced, by a run on another book or on other papers."""

import logging
from itertools import count
from typing import Any

import pandas as pd

from scigram.datasets.base import Lineage, Origin, VersionedFile
from scigram.datasets.export import ExportDataset

logger = logging.getLogger(__name__)

# The tables that hold the user's material as it was read, and the column that identifies it.
MATERIAL_COLUMNS = {
    "topics": "text",
    "local_images": "sha256",
    "paper_elements": "text",
    "record_elements": "text",
}
MIN_RETAINED_FRACTION = 0.5  # of the old material, for a change at the same path to be an edit


def back_up_export(export: ExportDataset, origin: Origin, catalog: Any) -> None:
    """Rename `export` if it was made from other material than its replacement's `origin`."""
    directory = export.get_location().resolve()
    lineage = Lineage.from_directory(directory)
    if lineage is None:
        return
    if lineage.origin:
        old_tables = _find_material_tables(lineage.origin, catalog)
        new_tables = _find_material_tables(origin, catalog)
        shared_names = old_tables.keys() & new_tables.keys()
        if shared_names and all(
            _is_same_material(old_tables[name], new_tables[name], MATERIAL_COLUMNS[name])
            for name in shared_names
        ):
            return
    candidates = (directory.with_name(f"{directory.name}-previous-{index}") for index in count(1))
    backup = next(candidate for candidate in candidates if not candidate.exists())
    directory.rename(backup)
    logger.warning("The previous export was made from other material, and is kept as %s", backup)


def _find_material_tables(origin: Origin, catalog: Any) -> dict[str, VersionedFile]:
    """Return the version of each material table upstream of `origin`, the nearest first."""
    tables: dict[str, VersionedFile] = {}
    queue = list(origin.versions.items())
    for name, version in queue:
        dataset = catalog.get(name)
        if name in tables or not isinstance(dataset, VersionedFile):
            continue
        lineage = dataset.select_version(version).read_lineage()
        if lineage and lineage.origin:
            tables[name] = dataset.select_version(version)
            queue.extend(lineage.origin.versions.items())
    return {name: table for name, table in tables.items() if name in MATERIAL_COLUMNS}


def _is_same_material(old: VersionedFile, new: VersionedFile, column: str) -> bool:
    """Return True if `new` is `old` moved to another path, or edited at the same path."""
    if old.path == new.path:
        return True
    old_lineage, new_lineage = old.read_verified_lineage(), new.read_lineage()
    if not (old_lineage and old_lineage.origin and new_lineage and new_lineage.origin):
        return False
    old_lines, new_lines = _read_lines(old, column), _read_lines(new, column)
    if old_lineage.origin.sources != new_lineage.origin.sources:
        return old_lines == new_lines
    return len(old_lines & new_lines) >= MIN_RETAINED_FRACTION * len(old_lines)


def _read_lines(table: VersionedFile, column: str) -> set[str]:
    values = pd.read_parquet(table.path, columns=[column])[column].dropna()
    return {line for value in values for line in value.splitlines() if line}
