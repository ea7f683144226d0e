"""The gallery's generated images: synthetic diagrams, and counterfactuals of any origin."""

import json
from collections.abc import Collection
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scigram.core.tables import list_records, shuffle_rows
from scigram.report.tables import KEPT, Tables

STRATA = ["origin", "content", "diagram_type"]
DESCRIPTIONS = {
    "book": "A synthetic diagram of relations that the book states",
    "practice": "A synthetic practice diagram, which claims nothing about the world",
    "figure": "A figure with edited labels",
}


def read_generated_scenes(tables: Tables) -> pd.DataFrame:
    if "scene_graphs" not in tables:
        return pd.DataFrame()
    is_generated = (pc.field("origin") == "synthetic") | pc.field("counterfactual_of").is_valid()
    return tables["scene_graphs"].read_rows("sha256", "group", *STRATA, where=KEPT & is_generated)


def select_generated_images(
    tables: Tables, max_count: int, requested: Collection[str]
) -> list[str]:
    """Return up to `max_count` hashes: `requested`, then the diagram types in turn, pairs whole."""
    scenes = read_generated_scenes(tables)
    if scenes.empty:
        return []
    groups = shuffle_rows(scenes.drop_duplicates("group"), ["group"])
    ranks = groups.groupby(STRATA).cumcount().sort_values(kind="stable")
    positions = pd.Series(range(len(ranks)), groups["group"][ranks.index])
    order = scenes["group"].map(positions).mask(scenes["sha256"].isin(requested), -1)
    return list(scenes["sha256"][order.sort_values(kind="stable").index].head(max_count))


def describe_scenes(tables: Tables, images: Collection[str]) -> dict[str, dict[str, Any]]:
    """Return the gallery's fields for each of `images` that has a scene graph, by SHA-256."""
    if "scene_graphs" not in tables:
        return {}
    is_shown = KEPT & pc.field("sha256").isin(pa.array(images, pa.string()))
    rows = list_records(tables["scene_graphs"].read_rows(where=is_shown))
    return {row["sha256"]: _describe_scene(row) for row in rows}


def _describe_scene(row: dict[str, Any]) -> dict[str, Any]:
    graph, is_counterfactual = json.loads(row["graph"]), bool(row["counterfactual_of"])
    is_generated = is_counterfactual or row["origin"] == "synthetic"
    counts = (f"{len(graph[name])} {name}" for name in ("nodes", "edges", "marks") if graph[name])
    return {
        **{name: row[name] for name in ("topic_id", "held_out", "content", "group")},
        "width": graph["width"],
        "height": graph["height"],
        "name": row["scene_id"],
        "is_counterfactual": is_counterfactual,
        "description": DESCRIPTIONS[row["content"]] if is_generated else None,
        "scene": ", ".join([row["diagram_type"].replace("_", " "), *counts]),
    }


def count_tasks(tables: Tables) -> list[dict[str, Any]]:
    """Return the number of kept questions of each task, on synthetic diagrams and on figures."""
    if not {"questions", "scene_graphs"} <= tables.keys():
        return []
    questions = tables["questions"].read_rows("sha256", "kind", "task", where=KEPT)
    synthetic = tables["scene_graphs"].read_rows("sha256", where=pc.field("origin") == "synthetic")
    tasks = questions.reindex(columns=["task"])["task"].astype("str").fillna(questions["kind"])
    is_synthetic = questions["sha256"].isin(synthetic["sha256"].dropna())
    counts = is_synthetic.groupby(tasks.rename("task")).agg(total="size", synthetic="sum")
    return list_records(counts.sort_values("total", ascending=False, kind="stable").reset_index())
