"""The image files that a curriculum's lessons reference, as a separate input dataset."""

import json
import os
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd

from scigram import __version__
from scigram.core.hashing import compute_digest, compute_stat_digest
from scigram.core.progress import suppress_logs
from scigram.datasets.sources import CurriculumDataset, SourceDataset
from scigram.storage.journal import JOURNAL_FILE, Journal


class FigureFilesDataset(SourceDataset):
    """Loads as the `url` of each figure whose file exists.

    Its fingerprint changes when such a file is edited, added or removed, in any directory.
    """

    def __init__(
        self,
        path: str,
        data_root: str,
        metadata: dict[str, Any] | None = None,
        other_inputs: list[str] | None = None,
    ) -> None:
        super().__init__(path, metadata)
        self._curriculum = CurriculumDataset(path, other_inputs=other_inputs)
        self._journal = Path(data_root) / JOURNAL_FILE

    def load(self) -> pd.DataFrame:
        return pd.DataFrame({"url": self._list_files()}, dtype="str")

    def compute_fingerprint(self) -> str:
        return compute_stat_digest(map(Path, self._list_files()))

    def _list_files(self) -> list[str]:
        # Unlike Path.is_file, this returns False for a URL that is too long to be a path.
        return list(filter(os.path.isfile, self._list_figure_urls()))

    def _list_figure_urls(self) -> list[str]:
        """Return the figures' URLs. They are journalled, so an up-to-date run parses nothing."""
        key = compute_digest(
            "figure addresses", __version__, self._curriculum.compute_fingerprint()
        )
        with closing(Journal(self._journal)) as journal:
            found = journal.read_results([key])
            if not found:
                with suppress_logs("scigram.readers"):  # `split_curriculum` logs the same warnings
                    urls = self._curriculum.load()["figures"]["url"].unique()
                found = {key: json.dumps(list(urls)).encode()}
                journal.write_results(found)
        return list(json.loads(found[key]))
