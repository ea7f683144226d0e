"""The protocols of the services that reach the web."""

from collections.abc import Sequence
from typing import Protocol

import pandas as pd

NO_QUERY = -1  # the `query` of a hit that was listed, not searched for


class ImageSearch(Protocol):
    @property
    def enabled(self) -> bool:
        """True if at least one source is configured."""
        ...

    def search(self, queries: Sequence[str], limit: int) -> pd.DataFrame:
        """Return up to `limit` hits for each query from each source.

        `query` is a position in `queries`, or NO_QUERY, and `rank` starts at 0. The categorical
        columns are `url`, `page`, `title`, `license`, `author`, `source` and `expected_sha256`.
        """
        ...


class Downloader(Protocol):
    def download(self, urls: Sequence[str]) -> pd.DataFrame:
        """Return a row for each URL: `url`, `sha256`, `width`, `height`, `phash`, `rejected`.

        Rows are in the order of `urls`. Valid images are added to the image store. A rejected one
        has no `sha256`, and a `phash` of 0.
        """
        ...
