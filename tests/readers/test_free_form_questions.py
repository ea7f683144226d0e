import json

import pytest
from PIL import Image

from scigram.core.errors import UserError
from scigram.datasets import QuestionsDataset
from scigram.readers.questions import read_questions


def write_questions(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(json.dumps({"question": "Which?"} | row) for row in rows))
    return path


def test_row_without_options_is_free_form_and_its_type_is_inferred(tmp_path):
    rows = [{"answer": answer} for answer in ("root", 1.5, "1,200", ["12%"], [5, 5, 20, 30], "1/2")]
    rows += [{"answer": "B", "answer_type": "text"}, {"answer": "", "answer_type": "unanswerable"}]
    rows += [{"answer": -1, "options": [], "answer_text": "stem"}]
    rows += [{"answer": "b", "options": ["x", "y"], "answer_type": "text"}]
    table = read_questions(write_questions(tmp_path / "q.jsonl", *rows))
    assert table[["answer_type", "answer_text"]].to_numpy().tolist() == [
        *(["text", "root"], ["number", "1.5"], ["number", "1,200"], ["number", "12%"]),
        *(["bbox", "[5, 5, 20, 30]"], ["text", "1/2"], ["text", "B"]),
        *(["unanswerable", "unanswerable"], ["text", "stem"], ["choice", None]),
    ]
    assert table["answer"].tolist() == [-1] * 9 + [1]


def test_csv_mixes_choice_and_free_form_rows(tmp_path):
    (tmp_path / "q.csv").write_text("question,a,b,answer\nWet?,yes,no,no\nHow many?,,,3\n")
    table = read_questions(tmp_path / "q.csv")
    assert table["options"].tolist() == [["yes", "no"], []] and table["answer"].tolist() == [1, -1]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"alternatives": "x|y", "answer": "B"}, "Name their column `options`"),
        ({"answer": ""}, "the answer is empty"),
        ({"answer": "few", "answer_type": "number"}, "not one number"),
        ({"answer": "[0, 0, 300, 200]", "answer_type": "bbox"}, "in percent"),
        ({"answer": ["x", "y"]}, "Give it as one string"),
    ],
)
def test_invalid_free_form_row_is_refused(tmp_path, row, message):
    with pytest.raises(UserError, match=message):
        read_questions(write_questions(tmp_path / "q.jsonl", row))


def test_each_file_or_directory_is_a_named_benchmark(tmp_path):
    for name in ("all/charts/questions.jsonl", "all/scienceqa/questions.jsonl", "all/exam.jsonl"):
        write_questions(tmp_path / name, {"answer": "root"})
    write_questions(tmp_path / "all/charts/notes.jsonl", {})

    def list_sources(*names):
        dataset = QuestionsDataset([str(tmp_path / name) for name in names])
        return dataset.load()["source"].tolist()

    assert list_sources("all") == ["exam", "charts", "own_scienceqa"]
    assert list_sources("all/charts", "all/exam.jsonl") == ["charts", "exam"]
    assert list_sources("all/exam.jsonl") == ["own"]
    write_questions(tmp_path / "all/charts.jsonl", {"answer": "root"})
    with pytest.raises(UserError, match="would both be named `charts`"):
        QuestionsDataset(str(tmp_path / "all")).compute_fingerprint()


def test_limit_is_a_seeded_sample_of_whole_images(tmp_path):
    for number in range(10):
        Image.new("RGB", (8, 8)).save(tmp_path / f"{number}.png")
    rows = [{"id": f"q{n}", "answer": "root", "image": f"{n % 10}.png"} for n in range(30)]
    path = str(write_questions(tmp_path / "q.jsonl", *rows))

    def sample_images(**options):
        counts = QuestionsDataset(path, **options).load()["image"].value_counts()
        assert set(counts) == {3}
        return set(counts.index)

    assert [len(sample_images(limit=limit)) for limit in (1, 10, 99)] == [1, 3, 10]
    assert sample_images(limit=10) < sample_images(limit=20)
    assert sample_images(limit=10) != sample_images(limit=10, seed=1)
    fingerprints = {QuestionsDataset(path, limit=n).compute_fingerprint() for n in (None, 5, 9)}
    assert len(fingerprints) == 3
    with pytest.raises(UserError, match="`limit` cannot be 0"):
        QuestionsDataset(path, limit=0)
