"""A saved table as the report reads it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.dataset as ds


@dataclass(frozen=True)
class Table:
    name: str
    stage: str
    roles: list[str]  # the catalog entry's `metadata.summary`
    path: Path
    row_count: int
    rejected_counts: dict[str, int]  # by reason
    outdated: str | None  # the reason, or None if the table is up to date
    is_synchronized: bool  # built from the current upstream tables, so its ids match theirs
    options: dict[str, Any]  # by dotted name, the parameters of it and of its inputs

    @property
    def kept_count(self) -> int:
        return self.row_count - sum(self.rejected_counts.values())

    @property
    def file(self) -> ds.Dataset:
        return ds.dataset(self.path)

    def read_rows(self, *columns: str, where: ds.Expression | None = None) -> pd.DataFrame:
        """Return the rows that match `where`, with those `columns` that exist, or with all."""
        file = self.file
        present = [column for column in columns if column in file.schema.names]
        return file.to_table(present or None, filter=where, fragment_readahead=1).to_pandas()


Tables = Mapping[str, Table]
KEPT = ds.field("rejected").is_null()
