"""Detection of the text blocks in each diagram, and their classification as labels."""

from collections.abc import Iterator, Sequence
from functools import cache
from statistics import median
from typing import Any

import numpy as np
import pandas as pd

from scigram.core.tables import build_table
from scigram.images.bounding_box import BoundingBox, compute_enclosing_box
from scigram.protocols.models import ImageStore, Ocr, TextBox
from scigram.scene_graphs.parsing.lines import Block, PixelLoader, group_lines, join_lines
from scigram.scene_graphs.parsing.naming import check_label_text

COLUMNS = {
    "sha256": "str",
    "text": "str",
    "confidence": "float64",
    **dict.fromkeys([*BoundingBox._fields, "line_height"], "int64"),
    "rejected": "str",
}
MIN_CONFIDENCE = 0.9
MIN_TITLE_SCALE = 1.5  # relative to the diagram's median line height


def find_labels(diagrams: pd.DataFrame, ocr: Ocr | None, image_store: ImageStore) -> pd.DataFrame:
    """Return a row per text block of each diagram, in reading order. Kept rows are labels.

    Returns no rows if `ocr` is None.
    """
    if ocr is None:
        return build_table([], COLUMNS)
    diagrams = diagrams.drop_duplicates("sha256")
    contexts = (diagrams["caption"].fillna("") + " " + diagrams["alt"].fillna("")).str.lower()
    images = list(diagrams["sha256"])
    rows = (
        (sha256, *row)
        for sha256, context, lines in zip(images, contexts, ocr.read(images), strict=True)
        if lines
        for row in _generate_rows(lines, _build_pixel_loader(sha256, image_store), context)
    )
    return build_table(rows, COLUMNS)


def _build_pixel_loader(sha256: str, image_store: ImageStore) -> PixelLoader:
    return cache(lambda: np.asarray(image_store.open(sha256)))


def _generate_rows(
    lines: Sequence[TextBox], load_pixels: PixelLoader, context: str
) -> Iterator[tuple[Any, ...]]:
    median_height = median(map(_get_line_height, lines))
    for block in group_lines(lines, load_pixels):
        text, height = join_lines(block), round(median(map(_get_line_height, block)))
        confidence = min(line.confidence for line in block)
        reason = check_label_text(text, context) or _check_typography(
            block, height / median_height, context
        )
        yield (
            text,
            confidence,
            *compute_enclosing_box(map(BoundingBox.from_object, block)),
            height,
            reason,
        )


def _get_line_height(line: TextBox) -> int:
    return max(line.bottom - line.top, 1)


def _check_typography(block: Block, relative_height: float, context: str) -> str | None:
    """Return the rejection reason that the orientation, size or OCR confidence gives, or None."""
    if any(
        _get_line_height(line) > 0.9 * (line.right - line.left) and len(line.text) > 2
        for line in block
    ):
        return "rotated"
    if relative_height > MIN_TITLE_SCALE:
        return "title"
    if min(line.confidence for line in block) < MIN_CONFIDENCE:
        return "unsure"
    has_inner_capital = any(line.text[:1].isupper() for line in block[1:])
    if has_inner_capital and join_lines(block).lower() not in context:
        return "unsure"  # it may be a list of names
    return None
