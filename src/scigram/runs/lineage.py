"""The lineage of saved datasets: the versions and settings that each was computed from."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from scigram.core.errors import UserError, suggest_name
from scigram.datasets.base import Lineage, OutputDataset, VersionedFile


@dataclass(frozen=True)
class SavedVersion:
    """One version of an output dataset. The export has no versions."""

    name: str
    version: str | None
    lineage: Lineage | None  # None if that version has been deleted
    inputs: dict[str, str]  # the version of each saved input


def trace(catalog: Any, name: str, version: str | None = None) -> list[SavedVersion]:
    """Return `version` of `name`, or its newest, followed by every version upstream of it."""
    history = History(catalog)
    return list(history.iterate_upstream([history.find_version(name, version)]))


class History:
    """The saved versions of a catalog's output datasets."""

    def __init__(self, catalog: Any) -> None:
        entries = {name: catalog.get(name) for name in catalog.filter()}
        self.outputs = {
            name: dataset for name, dataset in entries.items() if isinstance(dataset, OutputDataset)
        }
        self.files = {
            name: dataset for name, dataset in entries.items() if isinstance(dataset, VersionedFile)
        }

    def list_versions(self, name: str) -> list[str]:
        """Return the versions of `name`, newest first."""
        return self.files[name].list_versions(full_path=False) if name in self.files else []

    def find_version(self, name: str, version: str | None = None) -> SavedVersion:
        if name not in self.outputs:
            raise UserError(f"No node saves `{name}`. {suggest_name(name, self.outputs)}")
        versions = self.list_versions(name)
        if version is not None and version not in versions:
            advice = f"Choose from: {', '.join(versions)}." if versions else "Omit --version."
            raise UserError(f"`{name}` has no version {version}. {advice}")
        saved = self.read_version(name, version or next(iter(versions), None))
        if saved.lineage is None:
            raise UserError(
                f"`{name}` has not been saved. Run its pipeline, or give the `data_root` and the "
                "environment of the run that saved it."
            )
        return saved

    def read_version(self, name: str, version: str | None) -> SavedVersion:
        lineage = self._read_lineage(name, version)
        inputs = self.find_inputs(lineage, version) if lineage else {}
        return SavedVersion(name, version, lineage, inputs)

    def iterate_upstream(self, roots: list[SavedVersion]) -> Iterator[SavedVersion]:
        """Yield `roots` and every version upstream of them, nearest first."""
        queue, seen = list(roots), {(saved.name, saved.version) for saved in roots}
        for saved in queue:
            yield saved
            queue.extend(
                self.read_version(*pair) for pair in saved.inputs.items() if pair not in seen
            )
            seen.update(saved.inputs.items())

    def _read_lineage(self, name: str, version: str | None) -> Lineage | None:
        if name in self.files:
            return (
                Lineage.from_directory(self.files[name].select_version(version).path.parent)
                if version
                else None
            )
        return (
            Lineage.from_directory(self.outputs[name].get_location())
            if name in self.outputs
            else None
        )

    def find_inputs(self, lineage: Lineage, version: str | None) -> dict[str, str]:
        if lineage.origin:
            return lineage.origin.versions
        input_versions = {}
        for name, content in (lineage.made_from or {}).items():
            if input_version := self._find_version_by_content(name, content, version):
                input_versions[name] = input_version
        return input_versions

    def _find_version_by_content(self, name: str, content: str, latest: str | None) -> str | None:
        """Return the newest version up to `latest` with `content`. Format 1 has no version."""
        for version in self.list_versions(name):
            lineage = self._read_lineage(name, version)
            if lineage and lineage.content == content and version <= (latest or version):
                return version
        return None
