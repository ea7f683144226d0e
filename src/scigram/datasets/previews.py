"""Formats tables and images for kedro-viz's preview panel."""

import base64
import json
import math
import re
import textwrap
from typing import Any

import pandas as pd
from kedro_datasets._typing import ImagePreview, TablePreview
from PIL import Image, ImageOps

from scigram.images.decoding import encode_png

PREVIEW_ROWS = 20
MAX_CELL_CHARACTERS = 100  # a longer cell would make its row taller than the panel
DIGEST_CHARACTERS = 12
LINE_CHARACTERS = 32
PANEL_ASPECT_RATIO = 458 / 300  # the panel's size in pixels
# The first of these columns that has text becomes the preview's first column.
TEXT_COLUMNS = ["question", "claim", "term", "prompt", "caption", "alt", "title", "text"]
_DIGEST = re.compile(r"[0-9a-f]{16,}")


def build_table_preview(rows: pd.DataFrame) -> TablePreview:
    """Return `rows` as scalars, with the text and `rejected` first and the identifiers last."""
    text_columns = [name for name in TEXT_COLUMNS if name in rows and _get_texts(rows[name])]
    leading = [*text_columns[:1], *(["rejected"] if "rejected" in rows else [])]
    others = [name for name in rows.columns if name not in leading]
    others.sort(key=lambda name: _is_identifier(rows[name]))
    cells = rows[leading + others].map(_format_cell)
    return TablePreview(json.loads(cells.to_json(orient="split")))


def build_image_preview(image: Image.Image) -> ImagePreview:
    """Return `image` padded to PANEL_ASPECT_RATIO, since kedro-viz stretches it to the panel."""
    width = max(image.width, math.ceil(image.height * PANEL_ASPECT_RATIO))
    size = width, round(width / PANEL_ASPECT_RATIO)
    padded = ImageOps.pad(image.convert("RGB"), size, color="white")
    return ImagePreview(base64.b64encode(encode_png(padded)).decode())


def _get_texts(column: pd.Series) -> list[str]:
    return [value for value in column if isinstance(value, str) and value]


def _is_identifier(column: pd.Series) -> bool:
    return str(column.name).endswith("_id") or any(map(_DIGEST.fullmatch, _get_texts(column)))


def _format_cell(value: Any) -> Any:
    if isinstance(value, bytes):
        return f"{len(value):,} bytes"
    if pd.api.types.is_list_like(value):
        value = " | ".join(map(str, value))
    if not isinstance(value, str):
        return value
    max_length = DIGEST_CHARACTERS if _DIGEST.fullmatch(value) else MAX_CELL_CHARACTERS
    return _wrap_text(value[:max_length] + "…" if len(value) > max_length else value)


def _wrap_text(text: str) -> str:
    """Return `text` with no-break spaces in each line, as kedro-viz would wrap at every word."""
    lines = textwrap.wrap(text, LINE_CHARACTERS, break_long_words=False, break_on_hyphens=False)
    return " ".join(line.replace(" ", "\N{NO-BREAK SPACE}") for line in lines)
