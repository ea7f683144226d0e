"""Versioned Parquet tables, and the manifests of images and models."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq
from kedro_datasets._typing import ImagePreview, TablePreview

from scigram.datasets.base import Lineage, VersionedFile
from scigram.datasets.previews import (
    PREVIEW_ROWS,
    TEXT_COLUMNS,
    build_image_preview,
    build_table_preview,
)
from scigram.images.contact_sheet import build_contact_sheet
from scigram.storage.images import is_stored, open_image
from scigram.storage.model_manifest import find_damaged_files

PREVIEW_IMAGES = 6  # two rows of a contact sheet fill kedro-viz's panel


class TableDataset(VersionedFile):
    def read_file(self, path: Path) -> pd.DataFrame:
        return pd.read_parquet(path)

    def write_file(self, data: pd.DataFrame, path: Path) -> None:
        data.to_parquet(path, index=False, compression="zstd")

    def count_rows(self, data: pd.DataFrame) -> dict[str, Any]:
        rejected = data["rejected"].value_counts().to_dict() if "rejected" in data else {}
        return {"rows": len(data), "rejected": rejected}

    def get_statistics(self) -> dict[str, int | str]:
        """Return kedro-viz's statistics. It shows only these three, so `rows` has both counts."""
        file = pq.ParquetFile(self.path)
        rows = file.metadata.num_rows
        if "rejected" in file.schema_arrow.names:
            rows = f"{file.read(['rejected'])['rejected'].null_count} kept of {rows}"
        file_size = self.path.stat().st_size
        return {"rows": rows, "columns": len(file.schema_arrow), "file_size": file_size}

    def preview(self, nrows: int = PREVIEW_ROWS) -> TablePreview:
        """Return the first `nrows` rows, for kedro-viz."""
        file = pq.ParquetFile(self.path)
        batch = next(file.iter_batches(nrows), file.schema_arrow.empty_table())
        return build_table_preview(batch.to_pandas())


class Manifest(TableDataset):
    """A table whose rows refer to files under `data_root`. It is valid only if they exist."""

    def __init__(self, data_root: str, **table: Any) -> None:
        super().__init__(**table)
        self.data_root = Path(data_root)

    def has_all_files(self) -> bool:
        raise NotImplementedError

    def read_verified_lineage(self) -> Lineage | None:
        lineage = super().read_verified_lineage()
        return lineage if lineage and self.has_all_files() else None


class ImageDataset(Manifest):
    """The versioned image dataset: rows that name images of the store by SHA-256."""

    def __init__(self, column: str = "sha256", **manifest: Any) -> None:
        super().__init__(**manifest)
        self.column = column

    def has_all_files(self) -> bool:
        images = pd.read_parquet(self.path, columns=[self.column])[self.column]
        return all(is_stored(self.data_root, sha256) for sha256 in images.dropna().unique())

    def preview(self, nrows: int = PREVIEW_IMAGES) -> ImagePreview:
        """Return a contact sheet of `nrows` sampled images, for kedro-viz."""
        rows = self.read_file(self.path).dropna(subset=self.column).drop_duplicates(self.column)
        rows = rows.sample(min(nrows, len(rows)), random_state=0)
        images = [
            (open_image(self.data_root, row[self.column]), _get_row_text(row))
            for row in rows.to_dict("records")
        ]
        return build_image_preview(build_contact_sheet(images))


def _get_row_text(row: dict[Any, Any]) -> str:
    texts = (row.get(column) for column in [*TEXT_COLUMNS, "diagram_type"])
    return next((text for text in texts if isinstance(text, str) and text), "")


class ModelsDataset(Manifest):
    """Rows that name trained models by their `folder`."""

    def has_all_files(self) -> bool:
        return all(
            directory.exists() and not find_damaged_files(self.data_root, directory)
            for directory in self._list_directories()
        )

    def get_location(self) -> Path:
        """Return the directory of the last training stage's model."""
        return [self.path, *self._list_directories()][-1]

    def describe_stages(self) -> dict[str, str]:
        """Return each training stage's name with its instruction counts, by name, in order."""
        return {row["stage"]: _format_stage(row) for row in self.load().to_dict("records")}

    def _list_directories(self) -> list[Path]:
        return [self.data_root / name for name in self.read_file(self.path)["folder"]]


def _format_stage(row: dict[str, Any]) -> str:
    excluded_count = row.get("too_long", 0) + row.get("no_reply", 0)
    suffix = f"; {excluded_count:,} left out" if excluded_count else ""
    return f"{row['stage']} ({row['instructions']:,}{suffix})"
