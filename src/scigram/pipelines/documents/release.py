"""Compute a run's statistics, and assemble the inputs of its export."""

import logging
from typing import Any

import pandas as pd
from pydantic_core import to_jsonable_python

from scigram.exports.release import Identified, PaperRelease
from scigram.gates import kept
from scigram.pipelines.documents.units import label_visuals

logger = logging.getLogger(__name__)

# The condition under which a claim is assigned to each route.
_ROUTE_CONDITIONS = {
    "vqa": "a cited figure or table shows its answer",
    "tqa": "the text alone has its answer",
    "mqa": "it needs both the text and a cited figure or table",
}


def count_samples(
    papers: pd.DataFrame,
    units: pd.DataFrame,
    claims: pd.DataFrame,
    questions: pd.DataFrame,
    samples: pd.DataFrame,
) -> dict[str, Any]:
    """Return the sample counts by route and split, and each step's kept and rejected counts."""
    log_empty_routes(questions, samples)
    steps = {"papers": papers, "units": units, "claims": claims, "questions": questions}
    routes = kept(samples).groupby("route")["split"]
    return {
        "samples": {route: splits.value_counts().to_dict() for route, splits in routes},
        "truncated": int(kept(samples)["truncated"].sum()),
        "steps": {
            name: {"kept": len(kept(rows)), "rejected": rows["rejected"].value_counts().to_dict()}
            for name, rows in {**steps, "samples": samples}.items()
        },
    }


def log_empty_routes(questions: pd.DataFrame, samples: pd.DataFrame) -> None:
    """Log the main cause for each route, and so each subset, that has no training sample."""
    for route, condition in _ROUTE_CONDITIONS.items():
        splits = kept(samples[samples["route"] == route])["split"]
        if (splits == "train").any():
            continue
        reasons = pd.concat([t.loc[t["route"] == route, "rejected"] for t in (questions, samples)])
        counts = reasons.value_counts()
        if len(splits):
            cause = "its samples are all held out. Check `documents.studies.held_out_share`"
        elif len(counts):
            cause = (
                f"{counts.iloc[0]} of its {counts.sum()} questions were rejected as "
                f"`{counts.index[0]}`. The report names the setting under Rejected"
            )
        else:
            cause = (
                f"a claim takes this route if {condition}, and none did. Give more papers, or "
                "check `documents.style` and `teacher`"
            )
        logger.warning("The %s subset has nothing to train on: %s.", route, cause)


def name_paper_models(teacher: Identified, checker: Identified) -> dict[str, dict[str, Any]]:
    """Return the identities of the teacher and the fact checker, for the dataset card."""
    return {"teacher": teacher.identity(), "fact_checker": checker.identity()}


def assemble_paper_release(
    instructions: pd.DataFrame,
    papers: pd.DataFrame,
    elements: pd.DataFrame,
    models: dict[str, dict[str, Any]],
    settings: dict[str, Any],
) -> PaperRelease:
    """Return the export's contents: instructions, visuals, papers, models and settings."""
    used = papers.loc[papers["source"].isin(instructions["source"]), ["source", "title", "split"]]
    visuals = elements.assign(visual=label_visuals(elements)["visual"])
    visuals = visuals[visuals["kind"] != "text"]
    return PaperRelease(
        instructions=instructions,
        diagrams=visuals[["sha256", "source", "title", "visual"]],
        models=models,
        settings=to_jsonable_python(settings),
        papers=used,
    )
