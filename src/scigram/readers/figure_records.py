"""Read another dataset's figures, each with a text about it, for annotation."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from scigram.core.errors import UserError
from scigram.readers.figure_sets import (
    FigureRecord,
    ImageResolver,
    read_keyed_records,
    translate_layout_errors,
)
from scigram.readers.papers.labels import parse_caption_label
from scigram.readers.tables import IMAGE_NAMES, convert_to_text, read_rows

_COLUMNS = {
    "image": IMAGE_NAMES,
    "text": r"context|passage|paragraph|description",
    "caption": r"figure_caption",
    "paper": r"paper_?id|doi|source",
    "kind": r"content_type|type",
}


def read_figure_records(path: Path) -> pd.DataFrame:
    """Return a row for each figure and text in a table or a SPIQA file."""
    with translate_layout_errors(path):
        keyed_entries = read_keyed_records(path)
        records = list(
            _read_spiqa_records(keyed_entries, path) if keyed_entries else _read_table_records(path)
        )
    if not records:
        raise UserError(f"{path}: contains no records. Add a row for each figure and its text.")
    return pd.DataFrame(records, dtype="str")


def _read_table_records(path: Path) -> Iterator[FigureRecord]:
    resolver = ImageResolver(path)
    for row in read_rows(path, _COLUMNS, required={"image"}):
        caption, text = row.get_text("caption"), row.get_text("text")
        if not caption and not text:
            raise row.build_error("has no `text` and no `caption`. Write one, or delete the row.")
        image = resolver.resolve_path(row.get_text("image"), row.where)
        yield _build_record(image, caption, text, row.get_text("paper"), row.get_text("kind"))


def _read_spiqa_records(papers: dict[str, dict[str, Any]], path: Path) -> Iterator[FigureRecord]:
    """Yield a record for each figure's caption, and for each explanation of a question on it."""
    resolver = ImageResolver(path)
    for paper, entry in papers.items():
        for name, figure in entry["all_figures"].items():
            image = resolver.resolve_path(f"{paper}/{name}", f"{path}, entry {paper}")
            questions = [qa for qa in entry.get("qa", []) if qa["reference"] == name]
            caption, kind = (
                convert_to_text(figure["caption"]),
                convert_to_text(figure.get("content_type")),
            )
            for text in [caption, *(convert_to_text(qa.get("explanation")) for qa in questions)]:
                yield _build_record(image, caption, text, paper, kind)


def _build_record(image: str, caption: str, text: str, paper: str, kind: str) -> FigureRecord:
    label = parse_caption_label(caption, is_caption=True)
    is_table = (kind.lower() or (label and label.kind)) == "table"
    caption, text = (" ".join(value.split()) for value in (caption, text or caption))
    number = label.number if label else None
    return FigureRecord(
        image, caption, text, paper or None, "table" if is_table else "figure", number
    )
