"""The catalog entry for the user's papers."""

from pathlib import Path

import pandas as pd

from scigram.core.hashing import compute_stat_digest
from scigram.datasets.sources import SourceDataset
from scigram.readers.papers.files import list_mineru_images, list_paper_files


class PapersDataset(SourceDataset):
    """Loads as each paper's `path`, and its `source`: the path relative to the directory.

    The table is empty if `path` is null.
    """

    def load(self) -> pd.DataFrame:
        files = list_paper_files(self._filepath)
        directory = self._filepath or Path()
        sources = [
            file.name if file == directory else file.relative_to(directory).as_posix()
            for file in files
        ]
        return pd.DataFrame({"source": sources, "path": files})

    def compute_fingerprint(self) -> str:
        files = list_paper_files(self._filepath)
        return compute_stat_digest(
            files + [image for file in files for image in list_mineru_images(file)]
        )
