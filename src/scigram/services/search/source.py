"""The base class of sources of hits."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from scigram.services.base import Service
from scigram.services.search.hits import build_hits_frame


class Source(Service):
    is_distributable = False  # a source's rate limit is enforced in one process

    @property
    def enabled(self) -> bool:
        return True

    def search(self, queries: Sequence[str], limit: int) -> pd.DataFrame:
        return build_hits_frame(self.fetch_tables(queries, limit))

    def fetch_tables(self, queries: Sequence[str], limit: int) -> Iterator[pa.Table]:
        """Yield the hits, a chunk at a time."""
        raise NotImplementedError


def is_http_url(url: Any) -> bool:
    return isinstance(url, str) and re.match(r"https?://\S", url, re.IGNORECASE) is not None
