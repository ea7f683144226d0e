"""The two kinds of catalog entry: input datasets, which have a fingerprint, and output
datasets, which record their input fingerprints.
"""

import copy
import glob
import json
import logging
from abc import abstractmethod
from pathlib import Path, PurePosixPath
from typing import Any, Self

from kedro.io import AbstractDataset, AbstractVersionedDataset, DatasetError, Version
from kedro.io.core import VersionNotFoundError, generate_timestamp
from pydantic import BaseModel

from scigram.core.errors import UserError
from scigram.core.files import write_atomically
from scigram.core.hashing import compute_file_digest

logger = logging.getLogger(__name__)

FORMAT_VERSION = 2
LINEAGE_FILE = "lineage.json"
DAMAGED = "is damaged, or was changed outside the catalog"


class Origin(BaseModel):
    """The node and inputs of an output dataset, for display. Inputs are keyed by catalog name."""

    node: str
    scigram: str
    versions: dict[str, str] = {}  # of saved inputs
    options: dict[str, Any] = {}
    services: dict[str, Any] = {}
    prompts: dict[str, Any] = {}
    sources: dict[str, Any] = {}


class Lineage(BaseModel):
    """The metadata that is saved next to each output dataset."""

    format_version: int = FORMAT_VERSION
    made_from: dict[str, str] | None  # the fingerprint of each input, and of the code
    origin: Origin | None = None  # format 1 has none
    edit_of: str | None = None  # the version that a user changed by hand into this one
    content: str
    rows: int | None = None
    rejected: dict[str, int] = {}

    @classmethod
    def from_directory(cls, directory: Path) -> Lineage | None:
        try:
            saved = json.loads((directory / LINEAGE_FILE).read_bytes())
        except FileNotFoundError, NotADirectoryError, ValueError:  # absent, or damaged
            return None
        if saved["format_version"] > FORMAT_VERSION:
            raise UserError(
                f"{directory} was written by a newer scigram. Upgrade scigram to use it."
            )
        return cls.model_validate(saved)

    def write_file(self, directory: Path) -> None:
        (directory / LINEAGE_FILE).write_text(self.model_dump_json(indent=1), encoding="utf-8")


class InputDataset(AbstractDataset[None, Any]):
    """A read-only dataset."""

    @abstractmethod
    def compute_fingerprint(self) -> str:
        """Return a cheap digest of the input. Raise UserError if the input is unavailable."""

    def get_settings(self) -> dict[str, Any]:
        """Return the settings that lineage records: the description that Kedro requires."""
        return self._describe()

    def check_readable(self) -> None:
        """Raise UserError if the input is unreadable. Called only if a node will load it."""
        self.load()

    def save(self, data: None) -> None:
        raise DatasetError(f"{type(self).__name__} is read-only.")


class OutputDataset:
    """A dataset that a node saves. The run sets `made_from` and `origin` before each save."""

    made_from: dict[str, str] | None = None
    origin: Origin | None = None
    pinned = False  # the user asked for one version, so it is never rebuilt

    def read_verified_lineage(self) -> Lineage | None:
        """Return the saved lineage, or None if the data is missing, incomplete or corrupt."""
        raise NotImplementedError

    def read_lineage(self) -> Lineage | None:
        """Return the saved lineage, or None. Subclasses skip the integrity check."""
        return self.read_verified_lineage()

    def get_location(self) -> Path:
        """Return the path that is shown to the user."""
        raise NotImplementedError


class VersionedFile(AbstractVersionedDataset[Any, Any], OutputDataset):
    """One file per version, in Kedro's layout. Each version is written atomically."""

    versioned = True

    def __init__(
        self, filepath: str, version: Version | None = None, metadata: dict[str, Any] | None = None
    ) -> None:
        self.metadata = metadata
        self.pinned = bool(version and version.load)
        self._verified_path: Path | None = None  # the file that was last saved or found undamaged
        self._loaded_digest: str | None = None  # the digest of what was last loaded or saved
        self._next_version = ""  # Kedro asks for it several times in one save
        # Escaped, as a directory may be named "data [old]". The star skips hidden, staged versions.
        versions = f"{glob.escape(filepath)}/*/{glob.escape(Path(filepath).name)}"
        super().__init__(
            PurePosixPath(filepath),
            version or Version(None, None),
            glob_function=lambda _: glob.glob(versions),  # noqa: PTH207
        )

    @abstractmethod
    def read_file(self, path: Path) -> Any: ...

    @abstractmethod
    def write_file(self, data: Any, path: Path) -> None: ...

    def count_rows(self, data: Any) -> dict[str, Any]:
        return {}

    def publish_copy(self, path: Path) -> None:
        """Copy the new version at `path` to an unversioned path. By default, do nothing."""

    @property
    def path(self) -> Path:
        """The file that `load` reads."""
        return Path(self._get_load_path())

    def select_version(self, version: str) -> Self:
        """Return a copy of this dataset that loads `version`."""
        other = copy.copy(self)
        other._version = Version(version, None)
        return other

    def load(self) -> Any:
        self._cached_load_version = None  # a run may have saved since a notebook's last load
        lineage = self.read_lineage()
        if lineage and self._is_damaged(lineage):
            raise UserError(f"{self.path} {DAMAGED}. Run its pipeline to rebuild it.")
        self._loaded_digest = lineage.content if lineage else None
        return self.read_file(self.path)

    def save(self, data: Any) -> None:
        provenance = self._get_provenance()
        path = Path(self._get_save_path())
        with write_atomically(path.parent) as directory:
            directory.mkdir()
            self.write_file(data, directory / path.name)
            content = compute_file_digest(directory / path.name)
            Lineage(**provenance, content=content, **self.count_rows(data)).write_file(directory)
            # Before the rename, or a kill could leave a stale copy as current.
            self.publish_copy(directory / path.name)
        self._cached_load_version, self._verified_path = None, path
        self._loaded_digest = content

    def resolve_save_version(self) -> str | None:
        """Return a version that sorts after every saved one, so that `load` reads it.

        Kedro's is the time at which the catalog was opened, and a run may have saved since.
        """
        newest = max(self.list_versions(full_path=False), default="")
        if self._next_version <= newest:
            # The last candidate serves if another machine's clock is ahead of this one's.
            candidates = [super().resolve_save_version() or "", generate_timestamp(), f"{newest}1"]
            self._next_version = next(version for version in candidates if version > newest)
        return self._next_version

    def read_verified_lineage(self) -> Lineage | None:
        if (lineage := self.read_lineage()) and self._is_damaged(lineage):
            logger.warning("%s %s, so it counts as missing", self.path, DAMAGED)
            return None
        return lineage

    def read_lineage(self) -> Lineage | None:
        try:
            return Lineage.from_directory(self.path.parent)
        except VersionNotFoundError:
            return None

    def get_location(self) -> Path:
        return self.path

    def _is_damaged(self, lineage: Lineage) -> bool:
        if self._verified_path != self.path and compute_file_digest(self.path) == lineage.content:
            self._verified_path = self.path
        return self._verified_path != self.path

    def _get_provenance(self) -> dict[str, Any]:
        """Return the lineage fields of a save. A manual edit inherits the edited version's."""
        previous = None if self.made_from else self.read_lineage()
        if not previous:
            return {"made_from": self.made_from, "origin": self.origin}
        if self._loaded_digest not in (None, previous.content):
            raise UserError(
                f"{self._filepath.name} has changed since this catalog loaded it, and saving would "
                "undo that change. Load it again, repeat your edit, and save."
            )
        edit_of = self.resolve_load_version()
        return {"made_from": previous.made_from, "origin": previous.origin, "edit_of": edit_of}

    def _exists(self) -> bool:
        return self.path.is_file()

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self._filepath, "version": self._version}
