"""Evaluation and the ablation, as the project wires them."""

import json
from types import SimpleNamespace

import pandas as pd
import pytest
import yaml
from fork_server import ROOT
from kedro.io import DataCatalog
from marking import STYLES, LongestOption, prepare_questions
from project import SAMPLE, Project

from scigram.core.errors import UserError
from scigram.core.hashing import compute_digest
from scigram.core.options import TrainingOptions
from scigram.datasets import QuestionsDataset, ServiceDataset
from scigram.datasets.evaluation import PublishedScoresDataset
from scigram.pipeline_registry import register_pipelines
from scigram.runs.wiring import wire_pipeline
from scigram.scoring.options import AnsweringOptions

STAGES = ["align", "vit", "m3"]


def test_chat_entry_and_prediction_file_are_scored_without_dataset_or_student(tmp_path):
    project, image_path = Project(tmp_path), str(SAMPLE / "test/images/human-eye.png")
    project.uses_fork_server = True
    rows = [
        {"id": name, "question": "Which?", "options": ["eye", "retina"], "answer": key}
        for name, key in zip("xyz", "abb", strict=True)
    ]
    rows[0] |= {"image": image_path, "category": "$a|<b>$^"}
    (tmp_path / "test.json").write_text(json.dumps(rows))
    (tmp_path / "earlier.csv").write_text("id,prediction\nx,a\ny,a\nz,no idea\n")
    (tmp_path / "types.csv").write_text("id,knowledge\nx,Structure\n")
    entry = {"type": "scigram.datasets.ServiceDataset", "data_root": "${globals:data_root}"}
    project.configure("catalog", {"rival": entry | {"service": "marking.LongestOption"}})
    paths = "benchmark=test.json,prediction_files=earlier.csv,question_labels=types.csv"
    parameters = "evaluation.models=rival,evaluation.labeller=rival,evaluation.method=generate"
    log = project.run("--pipelines=evaluation", "--params", f"{paths},{parameters}")
    assert not project.list_table_versions("topics") and not project.list_table_versions(
        "tuned_models"
    )
    scores = project.read_table("scores").query("category == 'overall' and condition == 'as_given'")
    assert scores[["model", "unanswered"]].to_numpy().tolist() == [["rival", 0], ["earlier", 1]]
    assert scores["accuracy"].round().tolist() == [67, 33] and "-33.3" in log
    page = (project.data / "08_reporting/results.md").read_text()
    assert r"\$a\|\<b\>\$^" in page and "model-labelled (rival)" in page and "Structure" in page


def find_score_inputs(models, benchmark="test.csv", stages=STAGES):
    catalog = DataCatalog()
    catalog["benchmark"] = QuestionsDataset(benchmark)
    catalog["rival"] = ServiceDataset("marking.LongestOption", data_root=".")
    catalog["params:evaluation"], catalog["params:training.stages"] = {"models": models}, stages
    defaults = yaml.safe_load((ROOT / "conf/base/parameters_synthesis.yml").read_bytes())
    for name, block in defaults["synthesis"].items():
        catalog[f"params:synthesis.{name}"] = block
    pipeline = wire_pipeline(register_pipelines()["__default__"], catalog).to_outputs("scores")
    return pipeline.inputs() & {"curriculum", "student", "trainer", "rival"}


def test_pipeline_has_only_the_inputs_that_the_models_need():
    assert find_score_inputs([]) == set()
    assert find_score_inputs("base+rival") == {"student", "rival"}
    assert find_score_inputs(["rival"], benchmark=None) == {"curriculum", "rival"}
    assert find_score_inputs(["vit"]) == {"curriculum", "student", "trainer"}
    with pytest.raises(UserError, match="Did you mean `rival`"):
        find_score_inputs(["rivals"])


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        (["base", "vit"], "cannot be named `base`"),
        (["tuned", "vit"], "cannot be named `tuned`"),
        (["vit", "m3", "vit"], "lists `vit` twice"),
    ],
)
def test_reserved_or_repeated_stage_name_is_refused(stages, message):
    settings = {"epochs": 1, "batch_size": 1, "projector_learning_rate": 1}
    with pytest.raises(UserError, match=message):
        TrainingOptions(stages=stages, **dict.fromkeys(stages, settings))


def test_model_name_of_both_a_stage_and_a_chat_entry_is_refused():
    with pytest.raises(UserError, match="both a model of the student and a chat service"):
        find_score_inputs(["rival"], stages=["rival"])


class SpyTrainer:
    """Names a directory by a digest of its inputs, as the real trainer does."""

    def __init__(self):
        self.trained = {}

    def train(self, student, after, stage, records, settings):
        directory = compute_digest(after, records, settings)
        self.trained[directory] = [*self.trained.get(after, []), *(row["reply"] for row in records)]
        return directory, []

    def left_out(self, directory):
        return []


def test_ablation_trains_each_combination_and_reuses_shared_prefixes(tmp_path):
    rows = [("align", "caption", "x"), ("vit", "label", "x"), ("m3", "arc", None)]
    rows += [("m3", "tqa", "x"), ("m3", "tqa", None), ("m3", "scienceqa", None)]
    instructions = pd.DataFrame(rows, columns=["subset", "kind", "image"])
    sources = [("arc", False, None), ("tqa", True, None), ("tqa", False, None)]
    sources += [("scienceqa", False, None), ("scienceqa", True, "missing_image")]
    question = {"source": "own", "question_id": "q", "question": "Which?", "answer": 1}
    stage = {"epochs": 1, "batch_size": 1, "projector_learning_rate": 1}
    model, trainer = LongestOption(data_root=tmp_path), SpyTrainer()
    values = {
        "instructions": instructions.assign(split="train", prompt="", reply=instructions["kind"]),
        "m3": pd.DataFrame(sources, columns=["source", "has_image", "rejected"]),
        "student": SimpleNamespace(weights=dict, with_weights=lambda _: model, choose=model.choose),
        "trainer": trainer,
        "categorised_questions": prepare_questions(
            pd.DataFrame([question | {"options": ["a", "bb"]}])
        ),
        "answer_prompt": STYLES,
        "published_ablation": PublishedScoresDataset("ablation").load(),
        "params:training": TrainingOptions(stages=STAGES, **dict.fromkeys(STAGES, stage)),
        "params:ablation": AnsweringOptions(),
    }
    for node in register_pipelines()["ablation"].to_outputs("ablation_results").nodes:
        values |= node.run({name: values[name] for name in node.inputs})
    models = values["ablation_models"]
    assert {row.stage: " ".join(trainer.trained[row.folder]) for row in models.itertuples()} == {
        "align only": "caption",
        "vit only": "label",
        "m3 only": "arc tqa tqa scienceqa",
        "align + vit": "caption label",
        "align + m3": "caption arc tqa tqa scienceqa",
        "vit + m3": "label arc tqa tqa scienceqa",
        "align + vit + m3": "caption label arc tqa tqa scienceqa",
        "align + vit + m3 without text-only sources": "caption label tqa tqa scienceqa",
    }
    assert len(trainer.trained) == 8 and len(values["ablation_comparisons"]) == 36
    assert values["ablation_scores"].query("is_best")["model"].tolist() == [
        "base",
        *models["stage"],
    ]
    assert "| vit + m3 | 100.00" in values["ablation_results"]
