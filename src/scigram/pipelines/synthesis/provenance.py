"""The scene graph columns that captions and questions inherit from their image."""

import pandas as pd

from scigram.gates import kept

COLUMNS = ["sha256", "group", "origin", "content", "counterfactual_of", "held_out", "rejected"]


def add_provenance(
    table: pd.DataFrame, scene_graphs: pd.DataFrame | None, held_out: pd.DataFrame
) -> pd.DataFrame:
    """Return `table` with `group`, `origin`, `content`, `is_counterfactual` and `held_out`.

    An image without a scene graph is its own `group`. On a real figure, only a row with a
    `scene_id` has an `origin` and a `content`, since the others do not use the parsed graph.
    """
    scenes = pd.DataFrame(columns=COLUMNS) if scene_graphs is None else scene_graphs[COLUMNS]
    scenes = kept(scenes).drop_duplicates("sha256")
    scenes = scenes.set_index("sha256").reindex(table["sha256"]).set_axis(table.index)
    has_scene_id = table.reindex(columns=["scene_id"])["scene_id"].notna()
    uses_graph = has_scene_id | (scenes["origin"] == "synthetic")
    return table.assign(
        group=scenes["group"].fillna(table["sha256"]),
        origin=scenes["origin"].where(uses_graph),
        content=scenes["content"].where(uses_graph),
        is_counterfactual=scenes["counterfactual_of"].notna(),
        held_out=scenes["held_out"].eq(True) | table["sha256"].isin(held_out["sha256"]),
    )
