"""The inputs of the exports and of their dataset card."""

from typing import Any

import pandas as pd
from pydantic_core import to_jsonable_python

from scigram.exports.release import Identified, Release
from scigram.pipelines.synthesis.relations.options import SyntheticDiagramOptions


def name_models(
    fact_writer: Identified, teacher: Identified | None, verifier: Identified | None
) -> dict[str, dict[str, Any]]:
    """Return the identity of each model in use, by role.

    This is a separate node, since a model stays in memory until its last consumer has run.
    """
    models = {"fact_writer": fact_writer, "teacher": teacher, "verifier": verifier}
    return {role: model.identity() for role, model in models.items() if model is not None}


def collect_settings(
    synthesis: dict[str, Any],
    synthetic_diagrams: SyntheticDiagramOptions,
    scene_graphs: dict[str, Any],
) -> dict[str, Any]:
    """Return the parameters that the dataset card lists."""
    blocks = {"synthetic_diagrams": synthetic_diagrams, "scene_graphs": scene_graphs}
    return to_jsonable_python(synthesis | blocks)


def assemble_release(
    instructions: pd.DataFrame,
    diagrams: pd.DataFrame,
    models: dict[str, dict[str, Any]],
    settings: dict[str, Any],
    scene_graphs: pd.DataFrame | None = None,
) -> Release:
    """Return the instructions with their diagrams' attribution, the models and the settings."""
    crops = _list_crops(scene_graphs, instructions["image"])
    is_used = diagrams["sha256"].isin(
        {*instructions["diagram"].dropna().unique(), *crops["sha256"]}
    )
    return Release(
        instructions=instructions,
        diagrams=diagrams.loc[is_used, ["sha256", "url", "page", "license", "author"]],
        models=models,
        settings=to_jsonable_python(settings),
        crops=crops,
    )


def _list_crops(scene_graphs: pd.DataFrame | None, images: pd.Series) -> pd.DataFrame:
    """Return a row for each of `images` and each figure that it has a crop of."""
    if scene_graphs is None:
        return pd.DataFrame(columns=["image", "sha256"], dtype="str")
    scenes = scene_graphs[["sha256", "crops"]].dropna().drop_duplicates("sha256")
    scenes = scenes[scenes["sha256"].isin(images.dropna().unique())]
    crops = pd.DataFrame({"image": scenes["sha256"], "sha256": scenes["crops"].str.split()})
    return crops.explode("sha256", ignore_index=True).astype("str")
