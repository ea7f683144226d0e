"""Run the sample paper through all nine steps from the CLI, with tiny random models."""

import json
import shutil

from project import SAMPLE, Project


def build_service_entry(name, **settings):
    entry = {"type": "scigram.datasets.ServiceDataset", "data_root": "${globals:data_root}"}
    return {**entry, "service": name, **settings}


def test_scimdr_pipeline_trains_both_stages_and_judges_answers(tmp_path, tiny_model):
    project, model = Project(tmp_path), str(tiny_model("smolvlm"))
    project.uses_fork_server = True
    shutil.copytree(SAMPLE, project.data / "01_raw/sample")
    chat = "scigram.services.local_chat.LocalChat"
    catalog = {
        **dict.fromkeys(["teacher", "judge"], build_service_entry(chat, model=model)),
        "second_judge": build_service_entry(chat, model=str(tiny_model("llama"))),
        "trainer": build_service_entry("fakes.InProcessTrainer"),
        "fact_checker": build_service_entry("fakes.FakeFactChecker"),
        "paper_student": build_service_entry("scigram.services.student.Student", model=model),
    }
    project.configure("catalog", catalog)
    documents = {
        "studies": {"min_probability": 0},
        "routing": {"max_contradiction": 1},
        "reasoning": {"sampling": {"max_tokens": 8}},
        "context": {"reply_tokens": 48, "max_tokens": 1600},  # a token is a byte
    }
    evaluation = {
        "answering": {"max_questions": 2, "max_line_characters": 4},
        "judging": {"second_judge": True},
    }
    project.configure("parameters", {"documents": documents, "paper_evaluation": evaluation})

    project.run("--pipelines=scimdr")

    samples = project.read_table("paper_samples")
    assert samples["rejected"].isna().all() and samples["truncated"].all()
    assert samples["tokens"].max() <= 1600
    mixed = (samples["route"] == "mqa").sum()
    assert project.read_table("paper_tuned_models")[
        ["stage", "instructions"]
    ].to_numpy().tolist() == [
        ["single_source", len(samples) - mixed],
        ["mixed", mixed],
    ]
    scores = project.read_table("paper_scores")
    assert set(scores["model"]) == {"base", "tuned"}
    assert set(scores["condition"]) == {"judge", "second_judge"}
    agreement = project.data / "08_reporting/judge_agreement.json"
    assert json.loads(agreement.read_text())["answers"] > 0
    assert (project.data / "03_primary/paper_export/llava/mqa.json").is_file()
