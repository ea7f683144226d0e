"""The quality review's page, and the raters' files."""

import logging
from pathlib import Path
from typing import Any

import pandas as pd

from scigram.core.hashing import compute_stat_digest
from scigram.datasets.base import InputDataset
from scigram.datasets.published import PublishedFile
from scigram.datasets.sources import SourceDataset
from scigram.exports.pages.rendering import render_page
from scigram.readers.ratings import list_rating_files, read_ratings

logger = logging.getLogger(__name__)


class ReviewPageDataset(PublishedFile):
    """Saves what the page shows as one HTML file, and loads that file's text."""

    def read_file(self, path: Path) -> str:
        return path.read_text(encoding="utf-8")

    def write_file(self, data: dict[str, Any], path: Path) -> None:
        path.write_text(render_page("scigram.exports.pages", "review", data=data), encoding="utf-8")


class RatingFilesDataset(SourceDataset):
    """Loads as the rows of every rater's file in a directory, which need not exist yet."""

    def load(self) -> pd.DataFrame:
        files = list_rating_files(self._filepath)
        if not files:
            logger.info("No ratings yet. Put raters' files in %s, and run again.", self._filepath)
        return read_ratings(files)

    def compute_fingerprint(self) -> str:
        return compute_stat_digest(list_rating_files(self._filepath))


class NoModelDataset(InputDataset):
    """A placeholder for a model that is not configured, or an unused input. Loads as None."""

    def __init__(self, metadata: dict[str, Any] | None = None) -> None:
        self.metadata = metadata

    def load(self) -> None:
        return None

    def compute_fingerprint(self) -> str:
        return "none"

    def _describe(self) -> dict[str, Any]:
        return {}
