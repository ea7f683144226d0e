import json

import pytest
from kedro.io import DataCatalog

from scigram.datasets import CurriculumDataset, ImageFolderDataset, PapersDataset
from scigram.runs.curriculum_exclusions import add_curriculum_exclusions

PROSE = "Ice floats because it is less dense than water."
LINEAGE = json.dumps({"format_version": 2, "made_from": {}, "content": "abc"})


@pytest.mark.parametrize("dataset_type", [CurriculumDataset, ImageFolderDataset, PapersDataset])
@pytest.mark.parametrize("data_root", [".", "out"])
def test_output_files_do_not_change_input_fingerprint(
    write_file, tmp_path, dataset_type, data_root
):
    def write_inputs(directory):
        for suffix in ("md", "png", "pdf"):
            write_file(f"{directory}/a.{suffix}", PROSE)

    write_inputs("01_raw/book")
    dataset = dataset_type(str(tmp_path))
    expected = dataset.compute_fingerprint()
    write_file(f"{data_root}/.lock", "")
    write_file("copied_export/lineage.json", LINEAGE)
    for directory in ("02_intermediate/image_store", "06_models/vit", "08_reporting/report"):
        write_inputs(f"{data_root}/{directory}")
    write_inputs("copied_export/images")
    assert dataset.compute_fingerprint() == expected
    write_inputs("01_raw/second_book")
    assert dataset.compute_fingerprint() != expected


def test_directory_names_alone_do_not_mark_output(write_file, tmp_path):
    write_file("02_intermediate/ice.md", PROSE)
    write_file("family/lineage.json", json.dumps({"title": "Lineage", "content": PROSE}))
    topics = CurriculumDataset(str(tmp_path)).load()["topics"]
    assert topics.source.tolist() == ["02_intermediate/ice.md", "family/lineage.json"]


@pytest.mark.parametrize(("papers", "expected"), [("papers", []), (".", ["papers/notes.md"])])
def test_other_input_files_are_excluded_from_curriculum(write_file, tmp_path, papers, expected):
    for name in ("ice.md", "quiz.txt", "more.txt", "papers/notes.md"):
        write_file(name, PROSE)
    entries = {
        "curriculum": ("CurriculumDataset", "."),
        "benchmark": ("QuestionsDataset", "quiz.txt"),
        "open_questions": ("OpenQuestionsDataset", "absent.csv"),
        "papers": ("PapersDataset", papers),
    }
    config = {
        name: {"type": f"scigram.datasets.{type_name}", "path": str(tmp_path / path)}
        for name, (type_name, path) in entries.items()
    }
    config["open_questions"]["more"] = [str(tmp_path / "more.txt")]
    add_curriculum_exclusions(config)
    topics = DataCatalog.from_config(config).load("curriculum")["topics"]
    assert topics.source.tolist() == ["ice.md", *expected]
