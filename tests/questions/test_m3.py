import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from scigram.core.errors import UserError
from scigram.datasets import QuestionsDataset, TrainQuestionsDataset
from scigram.gates import kept
from scigram.pipelines.synthesis.m3 import build_m3
from scigram.questions.sources import COLUMNS, store_questions
from scigram.services.image_store import ImageStore

SAMPLE = Path(__file__).parents[2] / "data/01_raw/sample"
EYE, SOIL = SAMPLE / "test/images/human-eye.png", SAMPLE / "test/images/soil-profile.png"
CELL = SAMPLE / "images/animal-cell.png"


class ConstantEncoder:
    """An encoder that makes every pair a candidate, so that pixel comparison decides."""

    def embed_images(self, images):
        return np.ones((len(images), 1), np.float32)


@pytest.fixture
def store(tmp_path):
    return ImageStore(data_root=tmp_path)


def build_question(question, image=None, options=("lens", "iris", "retina"), answer="a"):
    image = image and str(image)
    return {"question": question, "options": options, "answer": answer, "image": image}


def load_own_questions(path, rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    return TrainQuestionsDataset(str(path)).load()


def test_test_images_near_duplicates_and_test_questions_are_rejected(tmp_path, store):
    with Image.open(EYE) as eye:
        eye.convert("RGB").reduce(2).save(tmp_path / "copy.jpg")
    tests = load_own_questions(
        tmp_path / "test.jsonl",
        [build_question("What is A?", EYE), build_question("What bends light?")],
    )
    rows = [
        (build_question("Which part?", EYE), "test_image"),
        (build_question("Which part?", tmp_path / "copy.jpg"), "test_image"),
        (build_question("Which layer?", SOIL), "test_image"),
        (
            build_question("what bends  light", options=("cornea", "Lens."), answer="b"),
            "test_question",
        ),
        (build_question("What is A?", CELL), ""),
        (build_question("What bends light?", answer="b"), ""),
        (build_question("Which one?", options=("lens", "lens", "iris")), "key_offered_twice"),
    ]
    train = load_own_questions(tmp_path / "train.jsonl", [row for row, _ in rows])
    held_out = pd.DataFrame({"sha256": [store.put(SOIL.read_bytes())]})
    m3 = build_m3(train, store_questions(tests, store), store, ConstantEncoder(), 1, held_out)
    assert list(m3["rejected"].fillna("")) == [reason for _, reason in rows]


def test_answer_indexes_are_balanced_per_source(tmp_path, store):
    train = load_own_questions(
        tmp_path / "train.jsonl", [build_question(f"Question {n}?") for n in range(62)]
    )
    train["source"] = ["arc"] * 30 + ["tqa"] * 32
    train["subtype"] = ["multiple_choice"] * 61 + ["matching"]
    train["rejected"] = [None] * 60 + ["key_not_among_options", None]
    train["answer"] = [0] * 60 + [None, 0]
    m3 = build_m3(train, store_questions(None, store), store, ConstantEncoder(), 1)
    m3.to_parquet(tmp_path / "m3.parquet")
    assert list(m3["rejected"].dropna()) == ["key_not_among_options", "question_type"]
    assert list(kept(m3).value_counts(["source", "answer"])) == [10] * 6
    assert {row.options[row.answer] for row in kept(m3).itertuples()} == {"lens"}
    assert set(kept(m3)["answer_before"]) == {0}


def test_no_sources_yield_empty_typed_table(store):
    empty = store_questions(QuestionsDataset(None).load(), store)
    assert empty.empty and empty.dtypes.map(str).to_dict() == COLUMNS
    m3 = build_m3(None, empty, store, ConstantEncoder(), 1)
    assert m3.empty and m3.dtypes.map(str).to_dict() == COLUMNS | {"answer_before": "Int64"}


def test_invalid_image_raises_for_own_questions_and_rejects_public_ones(tmp_path, store):
    (tmp_path / "broken.png").write_bytes(EYE.read_bytes()[:500])
    questions = load_own_questions(
        tmp_path / "q.jsonl",
        [build_question("Why?", tmp_path / "broken.png"), build_question("How?", EYE)],
    )
    with pytest.raises(UserError, match=r"broken\.png, is not a valid image"):
        store_questions(questions, store)
    stored = store_questions(questions.assign(source="tqa"), store)
    assert list(stored["rejected"].fillna("")) == ["unreadable_image", ""]
    assert store.open(stored["image"][1]).size == Image.open(EYE).size


def test_test_questions_are_detected_despite_labels_numbering_and_split_columns(
    tmp_path, store, caplog
):
    tests = load_own_questions(tmp_path / "test.jsonl", [build_question("What bends light?")])
    rows = [
        (build_question("What bends light?", options="A: lens|B: iris"), "test_question"),
        (build_question("What bends light?", options="1) lens|2) iris"), "test_question"),
        (build_question("4. What bends light?"), "test_question"),
        (build_question("Q4: What bends light?"), "test_question"),
        (build_question("What is clear?", EYE) | {"split": "Test"}, "test_split"),
        (build_question("What is round?") | {"set": "dev"}, "test_split"),
        (build_question("What is round?") | {"split": "train"}, "test_question"),
        (build_question("Which part?", EYE), "test_image"),
        (build_question("What is curved?") | {"split": "train"}, ""),
    ]
    train = load_own_questions(tmp_path / "train.jsonl", [row for row, _ in rows])
    m3 = build_m3(train, store_questions(tests, store), store, ConstantEncoder(), 1)
    assert list(m3["rejected"].fillna("")) == [reason for _, reason in rows]
    assert "2 rows have a test or validation split" in caplog.text


def test_file_with_split_column_provides_train_and_test_questions(tmp_path, store):
    path = tmp_path / "all.jsonl"
    train = load_own_questions(
        path,
        [build_question("Why?") | {"split": "train"}, build_question("How?") | {"split": "test"}],
    )
    tests = store_questions(QuestionsDataset(str(path)).load(), store)
    assert tests["question"].tolist() == ["How?"]
    assert kept(build_m3(train, tests, store, ConstantEncoder(), 1))["question"].tolist() == [
        "Why?"
    ]


def test_copy_of_a_held_out_question_is_rejected(tmp_path, store):
    train = load_own_questions(
        tmp_path / "train.jsonl", [build_question("Why?"), build_question("How?")]
    )
    diagrams = [store.put(path.read_bytes()) for path in (EYE, SOIL)]
    vit = train.assign(sha256=diagrams, image=diagrams, form="free")
    m3 = build_m3(
        train, store_questions(None, store), store, ConstantEncoder(), 1, vit.head(1), vit
    )
    assert list(m3["rejected"].fillna("")) == ["test_question", ""]
