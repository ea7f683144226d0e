"""Catalog entries for other datasets' figures: questions to be judged, and records to annotate."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from kedro.utils import find_kedro_project

from scigram.core.errors import UserError
from scigram.core.hashing import compute_stat_digest
from scigram.datasets.base import InputDataset
from scigram.readers.figure_records import read_figure_records
from scigram.readers.open_questions import read_open_questions


class FigureSetDataset(InputDataset):
    """Loads `path` and the files in `more` as one table, or as None if there are none."""

    read_file: Callable[[Path], pd.DataFrame]

    def __init__(
        self,
        path: str | None,
        more: list[str] | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        if not isinstance(more, list | None):
            raise UserError(f"`more` cannot be {more!r}. Give a list of files.")
        project = find_kedro_project(Path.cwd()) or Path.cwd()
        self.files = [project / Path(file).expanduser() for file in [path, *(more or [])] if file]
        self.metadata = metadata

    def load(self) -> pd.DataFrame | None:
        return self._read_table()

    def _read_table(self) -> pd.DataFrame | None:
        return pd.concat(map(self.read_file, self.files), ignore_index=True) if self.files else None

    def compute_fingerprint(self) -> str:
        table = self._read_table()
        images = [] if table is None else table["image"]
        return compute_stat_digest(
            {*self.files, *(Path(image) for image in images if isinstance(image, str))}
        )

    def _describe(self) -> dict[str, Any]:
        return {"files": self.files}


class OpenQuestionsDataset(FigureSetDataset):
    read_file = staticmethod(read_open_questions)


class FigureRecordsDataset(FigureSetDataset):
    read_file = staticmethod(read_figure_records)
