"""The pipelines that `kedro run --pipelines=NAME` knows."""

from importlib import import_module
from pkgutil import iter_modules

from kedro.pipeline import Pipeline

from scigram import pipelines
from scigram.pipelines.documents.pipeline import create_judged_evaluation
from scigram.pipelines.training import pipeline as training
from scigram.runs.stages import DATASET_STAGES, DEFAULT_STAGES, SCIMDR_STAGES


def register_pipelines() -> dict[str, Pipeline]:
    """Return every stage by name, and the pipelines that combine stages."""
    # Not `find_pipelines`: it hides all but the requested one, whose inputs may need building.
    stages = {
        name: import_module(f"scigram.pipelines.{name}.pipeline").create_pipeline()
        for _, name, _ in iter_modules(pipelines.__path__)
        if name != "common"
    }
    stages["paper_training"] = _create_paper_training()
    stages["paper_evaluation"] = create_judged_evaluation()
    stages = {name: _create_stage(name, nodes) for name, nodes in stages.items()}
    return {
        "__default__": Pipeline([stages[name] for name in DEFAULT_STAGES]),
        "dataset": Pipeline([stages[name] for name in DATASET_STAGES]),
        "scimdr": Pipeline([stages[name] for name in SCIMDR_STAGES]),
        **stages,
    }


def _create_stage(name: str, nodes: Pipeline) -> Pipeline:
    """Return `nodes` with `name` as their tag and namespace. Dataset names do not change."""
    return Pipeline(nodes, namespace=name, tags=name, prefix_datasets_with_namespace=False)


def _create_paper_training() -> Pipeline:
    """Return the training pipeline, on entries and parameters whose names start with `paper_`."""
    nodes = training.create_pipeline()
    return Pipeline(
        nodes,
        inputs={
            "instructions": "paper_instructions",
            "student": "paper_student",
            "trainer": "trainer",
        },
        outputs={name: f"paper_{name}" for name in nodes.all_outputs()},
        parameters={"training": "paper_training"},
    )
