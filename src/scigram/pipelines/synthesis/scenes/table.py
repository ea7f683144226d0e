"""The `scene_graphs` table."""

import logging
from collections.abc import Iterable
from itertools import batched
from typing import Any

import pandas as pd

from scigram.core.tables import build_table
from scigram.gates import kept, reject

logger = logging.getLogger(__name__)

COLUMNS = {
    **dict.fromkeys(["scene_id", "sha256", "origin", "diagram_type"], "str"),
    "topic_id": "Int64",
    **dict.fromkeys(["content", "counterfactual_of", "group"], "str"),
    "held_out": "bool",
    "spec_id": "str",
    "crops": "str",  # SHA-256s, separated by spaces
    **dict.fromkeys(["graph", "rejected", "error"], "str"),
}
CHUNK_ROW_COUNT = 1000  # a row's graph takes several kB


def build_scene_table(rows: Iterable[dict[str, Any]]) -> pd.DataFrame:
    """Return the table of `rows`, gated, with the SHA-256 of each row's original as `group`."""
    chunks = [build_table(chunk, COLUMNS) for chunk in batched(rows, CHUNK_ROW_COUNT, strict=False)]
    scenes = pd.concat(chunks, ignore_index=True) if chunks else build_table([], COLUMNS)
    is_duplicate = kept(scenes).duplicated("sha256").reindex(scenes.index, fill_value=False)
    scenes = reject(scenes, {"duplicate": is_duplicate})
    original_ids = scenes["counterfactual_of"].fillna(scenes["scene_id"])
    scenes = reject(scenes, {"original_rejected": ~original_ids.isin(kept(scenes)["scene_id"])})
    images = scenes["sha256"].set_axis(scenes["scene_id"])
    _log_errors(scenes["error"].dropna())
    return scenes.assign(group=original_ids.map(images).astype("str"))


def _log_errors(errors: pd.Series) -> None:
    if len(errors):
        logger.warning(
            "%d scene graphs were rejected after an exception (see the column `error`), such as %s",
            len(errors),
            errors.mode().iloc[0],
        )


def merge_scenes(parsed_scenes: pd.DataFrame, synthetic_scenes: pd.DataFrame) -> pd.DataFrame:
    """Return the scene graphs of real figures and of synthetic diagrams in one table."""
    return pd.concat([parsed_scenes, synthetic_scenes], ignore_index=True)
