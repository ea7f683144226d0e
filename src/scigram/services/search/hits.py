"""The table of hits. Strings are dictionary-encoded, so tens of millions of rows fit in memory."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
import pyarrow as pa

TEXT_COLUMNS = ("url", "page", "title", "license", "author", "source", "expected_sha256")
_TEXT_TYPE = pa.dictionary(pa.int32(), pa.large_string())
SCHEMA = pa.schema(
    {"query": pa.int32(), "rank": pa.int32(), **dict.fromkeys(TEXT_COLUMNS, _TEXT_TYPE)}
)
_ROWS_PER_MERGE = 2_000_000


def build_hits_table(columns: Mapping[str, Any]) -> pa.Table:
    """Return `columns` as a table with SCHEMA. Missing text columns are null."""
    nulls = pa.nulls(len(columns["url"]))
    texts = [pa.array(columns.get(name, nulls)).cast(pa.large_string()) for name in TEXT_COLUMNS]
    encoded = [text.dictionary_encode() for text in texts]
    return pa.table([columns["query"], columns["rank"], *encoded], schema=SCHEMA)


def build_hits_frame(tables: Iterable[pa.Table]) -> pd.DataFrame:
    columns = {field.name: [pa.array([], field.type)] for field in SCHEMA}
    for table in tables:
        for name, chunks in columns.items():
            chunks += table[name].chunks
            if sum(map(len, chunks[1:])) >= _ROWS_PER_MERGE:
                chunks[:] = [_merge_chunks(chunks)]
    series = {name: _convert_to_column(_merge_chunks(columns.pop(name))) for name in SCHEMA.names}
    return pd.DataFrame(series, copy=False)


def _merge_chunks(chunks: list[pa.Array]) -> pa.Array:
    # The default pool would retain the memory that each merge frees.
    return pa.concat_arrays(chunks, memory_pool=pa.system_memory_pool())


def _convert_to_column(array: pa.Array) -> Any:
    if array.type != _TEXT_TYPE:
        return array.to_numpy().copy()
    texts = pd.array(array.dictionary, dtype="str")
    # The public constructor would copy every text into a Python object to check uniqueness.
    dtype = pd.CategoricalDtype._from_fastpath(pd.Index(texts, copy=False), ordered=False)
    return pd.Categorical.from_codes(array.indices.fill_null(-1).to_numpy().copy(), dtype=dtype)
