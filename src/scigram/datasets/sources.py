"""Catalog entries for the user's own files."""

from pathlib import Path
from typing import Any

import pandas as pd
from kedro.utils import find_kedro_project
from kedro_datasets._typing import TablePreview

from scigram.core.errors import UserError
from scigram.core.hashing import compute_stat_digest
from scigram.datasets.base import InputDataset
from scigram.datasets.previews import PREVIEW_ROWS, build_table_preview
from scigram.images.decoding import IMAGE_SUFFIXES
from scigram.readers.curriculum import read_curriculum
from scigram.readers.directories import list_curriculum_files
from scigram.readers.files import walk_files


class SourceDataset(InputDataset):
    """A file or a directory. `path` is null if the user has configured none."""

    def __init__(self, path: str | None, metadata: dict[str, Any] | None = None) -> None:
        self._filepath = Path(path) if path else None
        self.metadata = metadata

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self._filepath}


class CurriculumDataset(SourceDataset):
    """Loads as the tables `topics`, `key_terms`, `figures`, `questions` and `tables`, by name.

    `other_inputs` are never read as lessons. The configuration loader fills them in.
    """

    def __init__(
        self,
        path: str | None,
        metadata: dict[str, Any] | None = None,
        other_inputs: list[str] | None = None,
    ) -> None:
        super().__init__(path, metadata)
        project = find_kedro_project(Path.cwd()) or Path.cwd()
        self._other_inputs = {
            (project / Path(other).expanduser()).resolve() for other in other_inputs or []
        }

    def load(self) -> dict[str, pd.DataFrame]:
        assert self._filepath
        return vars(read_curriculum(self._filepath, self._other_inputs))

    def compute_fingerprint(self) -> str:
        assert self._filepath
        return compute_stat_digest(list_curriculum_files(self._filepath, self._other_inputs))

    def preview(self, nrows: int = PREVIEW_ROWS) -> TablePreview:
        """Return the first `nrows` topics, for kedro-viz."""
        return build_table_preview(self.load()["topics"].head(nrows))


class ImageFolderDataset(SourceDataset):
    """Loads as the `url` of every image in a directory and its subdirectories, or None."""

    def load(self) -> pd.DataFrame | None:
        if self._filepath is None:
            return None
        return pd.DataFrame({"url": [str(file) for file in self._list_files(self._filepath)]})

    def compute_fingerprint(self) -> str:
        return compute_stat_digest(self._list_files(self._filepath) if self._filepath else [])

    @staticmethod
    def _list_files(directory: Path) -> list[Path]:
        fix = "Set `images` to an image directory, or unset it to use the curriculum's figures."
        if not directory.is_dir():
            raise UserError(f"The image collection {directory} is not a directory. {fix}")
        images = (file for file in walk_files(directory) if file.suffix.lower() in IMAGE_SUFFIXES)
        files = sorted(filter(Path.is_file, images))
        if not files:
            raise UserError(f"The image collection {directory} holds no pictures. {fix}")
        return files
