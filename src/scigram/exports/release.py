"""The input of an export, and its partitions by subset and split."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Protocol

import pandas as pd
import pyarrow as pa

SUBSETS = ("align", "vit", "m3")
ROUTES = ("vqa", "tqa", "mqa")  # the subsets of questions on papers
SPLITS = ("train", "test")
BATCH_ROWS = 10_000
# Columns of `instructions` that each exported record repeats. Questions on papers have none.
METADATA_COLUMNS = ("task", "group", "origin", "content", "is_counterfactual")

Row = dict[str, Any]


def get_metadata(row: Row) -> Row:
    return {name: row[name] for name in METADATA_COLUMNS if name in row}


class Identified(Protocol):
    def identity(self) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Part:
    """The instructions of one subset and split. They are converted to dicts in batches."""

    subset: str
    split: str
    instructions: pd.DataFrame
    row_mask: pd.Series

    def __len__(self) -> int:
        return int(self.row_mask.sum())

    def get_filename(self, suffix: str) -> str:
        """Return the relative path. Test files are in `test/`, so that `*.json` excludes them."""
        return f"{self.subset}{suffix}" if self.split == "train" else f"test/{self.subset}{suffix}"

    def iter_batches(self) -> Iterator[list[Row]]:
        table = pa.Table.from_pandas(self.instructions, preserve_index=False)
        row_mask = self.row_mask.to_numpy()
        for start in range(0, len(table), BATCH_ROWS):
            window = slice(start, start + BATCH_ROWS)
            if row_mask[window].any():
                yield table[window].filter(row_mask[window]).to_pylist()

    def iter_rows(self) -> Iterator[Row]:
        return chain.from_iterable(self.iter_batches())


@dataclass(frozen=True)
class Release:
    instructions: pd.DataFrame  # `image` is null, a SHA-256, or a list of them
    diagrams: pd.DataFrame
    models: dict[str, dict[str, Any]]  # identities, by role
    settings: dict[str, Any]
    subsets: tuple[str, ...] = SUBSETS
    # A row for each synthetic `image`, and each of `diagrams` that it has a crop of.
    crops: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame(columns=["image", "sha256"], dtype="str")
    )

    def list_diagram_images(self) -> pd.DataFrame:
        """Return a row for each image that is a diagram or is derived from one."""
        columns = ["image", "diagram", "origin", "content", "is_counterfactual"]
        images = self.instructions.reindex(columns=columns).dropna(subset=["image", "diagram"])
        images = images.drop_duplicates(["image", "diagram"])
        return images.assign(is_counterfactual=images["is_counterfactual"].eq(True))

    def get_part(self, subset: str, split: str) -> Part:
        row_mask = (self.instructions["subset"] == subset) & (self.instructions["split"] == split)
        return Part(subset, split, self.instructions, row_mask)

    def list_parts(self) -> list[Part]:
        """Return the non-empty parts, since most consumers fail on an empty file."""
        parts = (self.get_part(subset, split) for subset in self.subsets for split in SPLITS)
        return [part for part in parts if len(part)]


@dataclass(frozen=True, kw_only=True)
class PaperRelease(Release):
    """A release of questions on papers. `diagrams` holds their figures and tables."""

    papers: pd.DataFrame
    subsets: tuple[str, ...] = ROUTES
