"""Read the rows of the Hub's Parquet files, within the size and nesting limits."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from scigram.core.errors import UserError
from scigram.core.limits import MAX_PARQUET_BYTES, MAX_PARQUET_ROWS, check_depth


def read_parquet(paths: Iterable[Path]) -> Iterator[dict[str, Any]]:
    for path in paths:
        file = pq.ParquetFile(path)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        _check_size(path, sum(group.total_byte_size for group in groups), file.metadata.num_rows)
        check_depth(pa.struct(file.schema_arrow), _list_child_types, path)
        byte_count = 0
        for batch in file.iter_batches(100):
            byte_count += batch.nbytes  # the footer counts a repeated value only once
            _check_size(path, byte_count, file.metadata.num_rows)
            yield from batch.to_pylist()


def _check_size(path: Path, byte_count: int, row_count: int) -> None:
    if byte_count > MAX_PARQUET_BYTES or row_count > MAX_PARQUET_ROWS:
        raise UserError(
            f"{path}: is over the limit of {MAX_PARQUET_ROWS:,} rows or "
            f"{MAX_PARQUET_BYTES / 10**9:g} GB unpacked. Split it into smaller files."
        )


def _list_child_types(data_type: pa.DataType) -> list[pa.DataType]:
    return [data_type.field(index).type for index in range(data_type.num_fields)]
