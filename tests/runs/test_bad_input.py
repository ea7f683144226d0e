"""Invalid input gets one error message, before any model request, and changes no saved table."""

import json

import pytest
from faults.checks import get_error_message

from scigram.core.errors import UserError
from scigram.datasets import TrainQuestionsDataset

OUTPUT_PATTERNS = ("02_intermediate/*.parquet/*", "03_primary/**/*")


def run_until_error(project, *arguments, **environment):
    saved = {path for pattern in OUTPUT_PATTERNS for path in project.data.glob(pattern)}
    message = get_error_message(project.run_kedro("run", *arguments, **environment))
    assert project.pop_request_counts() == {}
    assert {path for pattern in OUTPUT_PATTERNS for path in project.data.glob(pattern)} == saved
    return message


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        ("--params=curriculum=nowhere", "nowhere"),
        ("--params=curriculum=empty", "empty"),
        ("--params=images=empty", "holds no pictures"),
        ("--params=benchmark=missing.csv", "missing.csv"),
        ("--params=data_root=pyproject.toml", "writable directory"),
        ("--params=curiculum=book", "Did you mean `curriculum`?"),
        ("--params=synthesis.captoins.per_diagram=1", "Did you mean `captions`?"),
        ("--params=training.vit.lora.rnak=1", "Did you mean `rank`?"),
        ("--params=synthesis.held_out_share=lots", "`synthesis.held_out_share` cannot be 'lots'"),
        ("--pipelines=sinthesis", "Did you mean `synthesis`?"),
        ("--env=cloud", "no environment `cloud`"),
    ],
)
def test_invalid_argument_is_refused(rerun, argument, expected):
    (rerun.directory / "empty").mkdir()
    assert expected in run_until_error(rerun, argument)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"model": "nobody/no-such-model"}, "Cannot get the model 'nobody/no-such-model'"),
        ({"batch_sise": 2}, "Did you mean `batch_size`?"),
        ({"service": "scigram.services.Pupil"}, "scigram.services.Pupil"),
        ({"type": "scigram.datasets.ServiceDatset"}, "ServiceDatset"),
    ],
)
def test_invalid_entry_of_a_late_stage_fails_before_the_first_stage(project, change, expected):
    project.configure("catalog", project.catalog | {"student": project.catalog["student"] | change})
    assert expected in run_until_error(project)


def test_text_only_student_is_refused_before_any_request(project, tiny_model):
    student = project.catalog["student"] | {"model": str(tiny_model("llama"))}
    project.configure("catalog", project.catalog | {"student": student})
    assert "cannot see images" in run_until_error(project)


def test_prompt_with_an_unknown_variable_is_refused(project):
    (project.directory / "conf/base/prompts/caption.txt").write_text("Describe {{ lables }}.")
    assert "uses lables" in run_until_error(project)


def test_missing_catalog_entries_and_parameters_are_named(project):
    (project.directory / "conf/base/catalog_evaluation.yml").unlink()
    (project.directory / "conf/base/parameters_synthesis.yml").unlink()
    message = run_until_error(project)
    assert "no entry `breakdown`" in message and "`synthesis.captions`" in message
    assert "scigram init" in message


def test_missing_file_of_a_public_source_stops_the_run_before_any_request(project):
    (project.directory / "arc").mkdir()
    entry = {"type": "scigram.datasets.TrainQuestionsDataset", "path": None}
    entry["sources"] = [{"name": "arc", "path": "arc"}]
    project.configure("catalog", project.catalog | {"train_questions": entry})
    assert "Cannot read the train split of arc" in run_until_error(project, "--pipelines=dataset")


def test_damaged_image_of_a_training_question_fails_the_check(tmp_path):
    (tmp_path / "cell.png").write_bytes(b"truncated")
    question = {"question": "Which?", "options": ["x", "y"], "answer": "x", "image": "cell.png"}
    (tmp_path / "own.jsonl").write_text(json.dumps(question))
    with pytest.raises(UserError, match=r"cell\.png"):
        TrainQuestionsDataset(str(tmp_path / "own.jsonl")).check_readable()


def test_invalid_configuration_file_is_named(project):
    (project.directory / "conf/local/globals.yml").write_text("curriculum=book")
    assert "conf/local/globals.yml: holds no settings" in run_until_error(project)


def test_misspelled_global_is_refused(project):
    project.configure("globals", {"curiculum": "book"})
    assert "Did you mean `curriculum`?" in run_until_error(project)
