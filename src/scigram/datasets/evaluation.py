"""Catalog entries of evaluation: the user's predictions and labels, and the published scores."""

from abc import abstractmethod
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd
from kedro.utils import find_kedro_project
from pydantic import ValidationError

from scigram.core.errors import UserError, format_validation_error
from scigram.core.hashing import compute_digest, compute_file_digest, compute_stat_digest
from scigram.core.options import PredictionOptions
from scigram.datasets.published import PublishedFile
from scigram.datasets.sources import SourceDataset
from scigram.readers.predictions import read_predictions
from scigram.readers.question_labels import read_question_labels


class OptionalSource(SourceDataset):
    """Loads as None while `path` is null. A relative path starts at the project root."""

    def __init__(self, path: str | None, metadata: dict[str, Any] | None = None) -> None:
        if path == "":  # as an unset shell variable leaves it
            raise UserError("`prediction_files` or `question_labels` is empty. Give it a path.")
        project = find_kedro_project(Path.cwd()) or Path.cwd()
        super().__init__(path and str(project / Path(str(path)).expanduser()), metadata)

    @abstractmethod
    def read_file(self, path: Path) -> pd.DataFrame: ...

    def load(self) -> pd.DataFrame | None:
        return self._table

    def compute_fingerprint(self) -> str:
        """Return a digest of the files. Parse them too, so that an invalid file fails early."""
        return compute_stat_digest(
            [] if self._table is None else map(Path, self._table["file"].unique())
        )

    @cached_property
    def _table(self) -> pd.DataFrame | None:
        return self.read_file(self._filepath) if self._filepath else None


class PredictionFilesDataset(OptionalSource):
    """`options` are the fields of `PredictionOptions`."""

    def __init__(
        self, path: str | None, metadata: dict[str, Any] | None = None, **options: Any
    ) -> None:
        super().__init__(path, metadata)
        try:
            self.options = PredictionOptions(**options)
        except ValidationError as error:
            message = format_validation_error(error, PredictionOptions, "prediction_files")
            raise UserError(message) from error

    def read_file(self, path: Path) -> pd.DataFrame:
        return read_predictions(path, self.options)

    def compute_fingerprint(self) -> str:
        return compute_digest(super().compute_fingerprint(), self.options.model_dump())

    def _describe(self) -> dict[str, Any]:
        return super()._describe() | self.options.model_dump(exclude_none=True)


class QuestionLabelsDataset(OptionalSource):
    def read_file(self, path: Path) -> pd.DataFrame:
        return read_question_labels(path)


class PublishedScoresDataset(SourceDataset):
    """The rows of one of the SciGram paper's tables: `results` or `ablation`."""

    def __init__(self, table: str, metadata: dict[str, Any] | None = None) -> None:
        super().__init__(str(files("scigram.scoring") / "published.csv"), metadata)
        self.table = table

    def load(self) -> pd.DataFrame:
        rows = pd.read_csv(self._filepath)
        return rows[rows["table"].isin([self.table, "both"])]

    def compute_fingerprint(self) -> str:
        assert self._filepath
        return self.table + compute_file_digest(self._filepath)


class TextDataset(PublishedFile):
    def read_file(self, path: Path) -> str:
        return path.read_text(encoding="utf-8")

    def write_file(self, data: str, path: Path) -> None:
        path.write_text(data, encoding="utf-8")
