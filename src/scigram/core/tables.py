"""Small conversions of DataFrames."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import batched
from typing import Any

import pandas as pd

from scigram.core.hashing import compute_digest

CHUNK_ROW_COUNT = 20_000  # as Python objects, which take several times a table's memory


def list_records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Return the rows as dicts, with None for NaN, which is truthy and prints as "nan"."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def iterate_records(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Yield the rows as dicts, with None for NaN, converting one chunk at a time."""
    for start in range(0, len(table), CHUNK_ROW_COUNT):
        yield from list_records(table.iloc[start : start + CHUNK_ROW_COUNT])


def build_table(rows: Iterable[Any], types: Mapping[str, str]) -> pd.DataFrame:
    """Return a table of the tuples or dicts in `rows`, with a column for each of `types`."""
    chunks = []
    for chunk in batched(rows, CHUNK_ROW_COUNT, strict=False):
        chunks.append(pd.DataFrame(list(chunk), columns=list(types)).astype(types))
    if not chunks:
        return pd.DataFrame([], columns=list(types)).astype(types)
    return pd.concat(chunks, ignore_index=True)


def shuffle_rows(table: pd.DataFrame, keys: list[str], seed: int = 0) -> pd.DataFrame:
    """Return the rows shuffled: sorted by a hash of only their `keys` columns and `seed`."""
    texts = table[keys].astype("str")
    hashes = pd.util.hash_pandas_object(
        texts, False, hash_key=compute_digest(seed)[:16], categorize=False
    )
    return table.iloc[hashes.to_numpy().argsort(kind="stable")]
