"""Versioned files that people open, such as Markdown pages, figures and statistics."""

import glob
import shutil
from pathlib import Path, PurePosixPath
from typing import Any

from kedro.io import Version

from scigram.core.files import write_atomically
from scigram.datasets.base import Lineage, VersionedFile
from scigram.storage.layout import is_working_copy

VERSIONS_DIRECTORY = "versions"


class PublishedFile(VersionedFile):
    """`filepath` is a copy of the newest version. The versions are in `versions/` next to it.

    In the earlier layout `filepath` is the directory of the versions. It is read as it is, and
    moved by the next save.
    """

    def __init__(
        self, filepath: str, version: Version | None = None, metadata: dict[str, Any] | None = None
    ) -> None:
        super().__init__(filepath, version, metadata)
        self._copy_path = Path(filepath)
        self._versions_path = self._copy_path.parent / VERSIONS_DIRECTORY / self._copy_path.name
        self._glob_function = lambda _: self._list_version_files()

    def read_verified_lineage(self) -> Lineage | None:
        """Return None if the copy was deleted, so that the next run writes it again."""
        return super().read_verified_lineage() if self.pinned or self._copy_path.exists() else None

    def get_location(self) -> Path:
        return self._copy_path if self._copy_path.is_file() and not self.pinned else self.path

    def publish_copy(self, path: Path) -> None:
        if not self._copy_path.is_dir():
            with write_atomically(self._copy_path) as temporary_path:
                shutil.copyfile(path, temporary_path)

    def _get_save_path(self) -> PurePosixPath:
        # A working copy of S3 would fetch the moved files again, so it keeps the earlier layout.
        if self._copy_path.is_dir() and not any(map(is_working_copy, self._copy_path.parents)):
            self._versions_path.parent.mkdir(exist_ok=True)
            self._copy_path.rename(self._versions_path)
        return super()._get_save_path()

    def _get_versioned_path(self, version: str) -> PurePosixPath:
        relative_path = super()._get_versioned_path(version).relative_to(self._filepath)
        return PurePosixPath(self._get_versions_directory(), relative_path)

    def _get_versions_directory(self) -> Path:
        return self._copy_path if self._copy_path.is_dir() else self._versions_path

    def _list_version_files(self) -> list[str]:
        files = self._get_versions_directory().glob(f"[!.]*/{glob.escape(self._copy_path.name)}")
        return [file.as_posix() for file in files]
