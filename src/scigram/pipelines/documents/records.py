"""Convert another dataset's figure-and-text records to the format of parsed papers."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from scigram.core.errors import UserError
from scigram.core.tables import build_table, list_records
from scigram.pipelines.documents.references import format_label
from scigram.protocols.models import ImageStore
from scigram.questions.sources import store_image_sources

RECORD_PREFIX = "record:"  # prefixes the `source` of a paper that has only records
COLUMNS = {
    "source": "str",
    "position": "int64",
    "kind": "str",
    "number": "str",
    "section": "str",
    "text": "str",
    "content": "str",
    "sha256": "str",
}


def store_records(figure_records: pd.DataFrame | None, images: ImageStore) -> pd.DataFrame:
    """Store the records' images, and return the records as paper elements.

    A record is a visual and a text. The text has the visual's `sha256`, and need not cite it.
    """
    rows: list[dict[str, Any]] = []
    if figure_records is not None:
        stored = figure_records.assign(sha256=store_images(figure_records["image"], images))
        # Records without a paper are grouped by image, so that each image is in one split.
        sources = RECORD_PREFIX + stored["paper"].fillna(stored["sha256"].str[:12])
        for source, paper in stored.groupby(sources, sort=False):
            for position, element in enumerate(_build_elements(paper)):
                rows.append({"source": source, "position": position, **element})
    return build_table(rows, COLUMNS)


def store_images(sources: pd.Series, images: ImageStore) -> pd.Series:
    """Store each path or bytes in `sources`, and return their SHA-256 hashes."""
    stored = store_image_sources(sources, images)
    for source in sources[sources.notna() & stored.isna()]:
        name = source if isinstance(source, str) else "An image inside the Parquet file"
        raise UserError(f"{name} cannot be decoded as an image. Save it again as PNG or JPEG.")
    return stored


def _build_elements(paper: pd.DataFrame) -> Iterator[dict[str, Any]]:
    visuals = paper.drop_duplicates("sha256")
    numbers = visuals["number"]
    if numbers.isna().any() or visuals.duplicated(["kind", "number"]).any():
        numbers = (visuals.groupby("kind").cumcount() + 1).astype("str")
    for visual in list_records(visuals.assign(number=numbers)):
        section = f"On {format_label(visual['kind'], visual['number'])}"
        shared = {"section": section, "sha256": visual["sha256"]}
        yield {
            **shared,
            "kind": visual["kind"],
            "number": visual["number"],
            "text": visual["caption"],
        }
        for text in paper.loc[paper["sha256"] == visual["sha256"], "text"].unique():
            yield {**shared, "kind": "text", "text": text}
