"""Tests on subsets of the real releases, if they exist next to the repository."""

import json
import shutil
from pathlib import Path

import pytest

from scigram.questions.shuffling import balance_answers, compute_answer_variation
from scigram.readers.benchmarks.sources import PublicSource

DATA = Path(__file__).parents[3] / "shared/data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="needs the public data in ../shared/data")


def read_source(name, split, path):
    return PublicSource(name, split, path).read_split()


def test_scienceqa_has_the_published_categories(tmp_path):
    shutil.copy(DATA / "scienceqa/problems_no_rationale.json", tmp_path / "problems.json")
    (tmp_path / "images").symlink_to(DATA / "scienceqa/images")
    table = read_source("scienceqa", "test", tmp_path)
    assert (len(table), table["image"].count(), table["rejected"].count()) == (241, 112, 0)
    published = json.loads((DATA / "scienceqa/scoring/test_metadata.json").read_bytes())
    for row in table.itertuples():
        expected = published[row.question_id]
        assert (row.answer, row.category) == (expected["answer"], expected["subject"])
        assert (bool(row.context), row.has_image) == (expected["has_hint"], expected["has_image"])
    train = read_source("scienceqa", "train", tmp_path)
    assert list(train["rejected"] == "missing_image") == list(train["has_image"])


def test_tqa_correct_answers_are_preserved_by_shuffling(tmp_path):
    lessons = json.loads((DATA / "tqa/lesson_L_0002.json").read_bytes())
    extra_questions = json.loads((DATA / "tqa/val_nondiagram_questions.json").read_bytes())
    lessons[0]["questions"]["nonDiagramQuestions"] |= extra_questions
    (tmp_path / "tqa_v1_val.json").write_text(json.dumps(lessons))
    table = read_source("tqa", "validation", tmp_path)
    assert len(table) >= 1682 and table["rejected"].isna().all()
    balanced = balance_answers(table, 1)
    for before, after in zip(table.itertuples(), balanced.itertuples(), strict=True):
        assert before.options[before.answer] == after.options[after.answer]
        assert "of the above" not in before.options[-1] or before.options[-1] == after.options[-1]
    assert compute_answer_variation(balanced) < 0.02


@pytest.mark.parametrize(
    ("name", "split", "directory", "row_count"),
    [
        ("arc", "test", "arc", 1200),
        ("openbookqa", "train", "openbookqa", 500),
        ("openbookqa", "test", "openbookqa", 500),
        ("ai2d_masked", "test", "ai2d", 2),
    ],
)
def test_every_question_is_read(name, split, directory, row_count):
    table = read_source(name, split, DATA / directory)
    assert len(table) == row_count and table["rejected"].isna().all()
