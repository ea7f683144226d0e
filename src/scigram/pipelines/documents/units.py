"""Step 3: build context units, each a paragraph with the visuals that it cites."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from scigram.core.hashing import compute_digest
from scigram.core.tables import list_records
from scigram.gates import kept, reject
from scigram.pipelines.documents.options import UnitOptions
from scigram.pipelines.documents.references import find_cited_labels, format_label
from scigram.protocols.models import Ocr, TextBox

UNIT_COLUMNS = ["unit_id", "source", "title", "position", "section", "passage", "visuals"]
BACK_MATTER = (
    r"(?i)[\W\d]*(?:acknowledge?ments?|ethical considerations|funding|competing interests?"
    r"|conflicts? of interests?"
    r"|author(?:s|s['’]|['’]s)? (?:contributions?|details)|grant disclosures?|data availability"
    r"|additional information|supplement(?:al|ary) information|abbreviations|keywords)\b"
)


def build_units(elements: pd.DataFrame, options: UnitOptions) -> pd.DataFrame:
    """Return a context unit for each paragraph.

    `visuals` lists the labels, such as "Table 2", of the cited visuals that exist in the paper.
    """
    rows = [
        row
        for _, paper in elements.groupby("source", sort=False)
        for row in _build_unit_rows(paper)
    ]
    units = pd.DataFrame(rows, columns=UNIT_COLUMNS).astype({"section": "str", "passage": "str"})
    word_counts = units["passage"].map(lambda passage: len(passage.split()))
    reasons = {
        "back_matter": units["section"].fillna("").str.match(BACK_MATTER),
        "too_short": word_counts < options.min_words,
        "too_long": word_counts > options.max_words,
    }
    units = reject(units, reasons)
    papers = kept(units).groupby("source")
    selected = [index for _, paper in papers for index in _select_units(paper, options.per_paper)]
    return reject(units, {"over_cap": ~units.index.isin(selected)})


def label_visuals(elements: pd.DataFrame) -> pd.DataFrame:
    """Return the numbered figures and tables in `elements`, with their label in `visual`."""
    visuals = elements[elements["kind"] != "text"].dropna(subset=["number", "sha256"])
    labels = list(map(format_label, visuals["kind"], visuals["number"], strict=True))
    return visuals.assign(visual=pd.Series(labels, visuals.index, "str"))


def _build_unit_rows(paper: pd.DataFrame) -> list[tuple]:
    visuals = label_visuals(paper)
    label_by_hash = dict(zip(visuals["sha256"], visuals["visual"], strict=True))
    rows = []
    for text in list_records(paper[paper["kind"] == "text"]):
        record_label = label_by_hash.get(text["sha256"])
        if record_label:
            cited = [record_label]
        else:
            labels = find_cited_labels(text["text"])
            cited = [label for label in labels if label in label_by_hash.values()]
        unit_id = compute_digest(text["source"], text["position"], text["text"])[:16]
        location = (text[column] for column in ("source", "title", "position", "section"))
        rows.append((unit_id, *location, text["text"], cited))
    return rows


def _select_units(units: pd.DataFrame, max_count: int | None) -> list[int]:
    """Return the indexes of up to `max_count` units, evenly spaced over the paper.

    Units with visuals supply two of the three routes, so they get two thirds of `max_count`.
    """
    if max_count is None:
        return list(units.index)
    has_visuals = units["visuals"].map(len) > 0
    visual_count = max(max_count - max_count // 3, max_count - int((~has_visuals).sum()))
    with_visuals = _sample_items_evenly(units.index[has_visuals], visual_count)
    return with_visuals + _sample_items_evenly(
        units.index[~has_visuals], max_count - len(with_visuals)
    )


def _sample_items_evenly(index: pd.Index, count: int) -> list[int]:
    count = min(count, len(index))
    return [part[len(part) // 2] for part in np.array_split(np.array(index), count or 1)[:count]]


def read_visuals(units: pd.DataFrame, elements: pd.DataFrame, ocr: Ocr) -> pd.DataFrame:
    """Return the cited visuals with their text `content`: from the PDF, or else from OCR."""
    cited = {
        (unit["source"], visual) for unit in list_records(kept(units)) for visual in unit["visuals"]
    }
    visuals = label_visuals(elements).drop_duplicates(["source", "visual"])
    visuals = visuals.loc[
        [key in cited for key in zip(visuals["source"], visuals["visual"], strict=True)]
    ]
    without_text = visuals[visuals["content"].isna()]
    ocr_texts = pd.Series(
        map(_format_text_boxes, ocr.read(list(without_text["sha256"]))), without_text.index, "str"
    )
    visuals = visuals.assign(
        caption=visuals["text"].fillna(""), content=visuals["content"].fillna(ocr_texts)
    )
    return visuals[["source", "visual", "kind", "caption", "content", "sha256"]]


def _format_text_boxes(boxes: Sequence[TextBox]) -> str:
    """Return a line for each row of `boxes`, in the parser's format for table cells."""
    lines: list[list[TextBox]] = []
    for box in sorted(boxes, key=lambda box: box.top + box.bottom):
        if not lines or (box.top + box.bottom) / 2 > lines[-1][0].bottom:
            lines.append([])
        lines[-1].append(box)
    rows = (sorted(line, key=lambda box: box.left) for line in lines)
    return "\n".join(" | ".join(box.text for box in row) for row in rows)
