"""Tests of the Hub's Parquet files, built in their documented schemas in an offline cache."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from huggingface_hub import constants
from PIL import Image

from scigram.core.errors import UserError
from scigram.datasets import QuestionsDataset, TrainQuestionsDataset
from scigram.images.decoding import encode_png
from scigram.questions.sources import store_questions
from scigram.readers import parquet
from scigram.readers.benchmarks.sources import PublicSource
from scigram.readers.benchmarks.turns import parse_turn
from scigram.services.image_store import ImageStore

IMAGE = {"bytes": encode_png(Image.new("RGB", (40, 40), "red")), "path": None}
COMMIT = "a" * 40
INSTRUCTION = "Please answer the question based on the options mentioned before."


@pytest.fixture
def write_hub_file(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)

    def write_hub_file(repo, name, *rows):
        cache = tmp_path / f"datasets--{repo.replace('/', '--')}"
        file = cache / "snapshots" / COMMIT / f"{name}.parquet"
        file.parent.mkdir(parents=True, exist_ok=True)
        (cache / "refs").mkdir(exist_ok=True)
        (cache / "refs/main").write_text(COMMIT)
        pq.write_table(pa.Table.from_pylist(list(rows)), file)
        return cache / "snapshots" / COMMIT

    return write_hub_file


def test_scienceqa_is_read_from_hub_cache_or_local_copy(write_hub_file, tmp_path):
    row = {"question": "Why?", "choices": ["None", "007"], "answer": 1, "grade": "grade11"}
    row |= {"subject": "natural science", "topic": "physics"}
    rows = [row | {"image": IMAGE, "hint": ""}, row | {"image": None, "hint": "Look."}]
    directory = write_hub_file("derek-thomas/ScienceQA", "data/test-00000-of-00001-f0e7", *rows)
    store = ImageStore(data_root=tmp_path)
    table = store_questions(QuestionsDataset(None, ["scienceqa"]).load(), store)
    assert store.open(table["image"][0]).size == (40, 40)
    assert list(table["has_image"]) == [True, False] == list(table["context"].isna())
    assert list(table["grade"]) == [11, 11] and table["rejected"].isna().all()
    copied = QuestionsDataset(None, [{"name": "scienceqa", "path": str(directory)}]).load()
    assert store_questions(copied, store).equals(table)
    with pytest.raises(UserError, match=r"train split of scienceqa.*did not serve.*Download"):
        TrainQuestionsDataset(None, ["scienceqa"]).compute_fingerprint()


def test_arc_and_openbookqa_are_read_from_hub_cache(write_hub_file):
    row = {"id": "1", "choices": {"text": ["x", "y"], "label": ["1", "2"]}, "answerKey": "2"}
    for name in ("Easy", "Challenge"):
        write_hub_file(
            "allenai/ai2_arc", f"ARC-{name}/train-00000-of-00001", row | {"question": name}
        )
    write_hub_file(
        "allenai/openbookqa", "main/train-00000-of-00001", row | {"question_stem": "Stem"}
    )
    table = TrainQuestionsDataset(None, ["arc", "openbookqa"]).load()
    assert list(table["question"]) == ["Easy", "Challenge", "Stem"]
    assert list(table["category"]) == ["easy", "challenge", None]
    assert list(table["answer"]) == [1, 1, 1]


def test_parquet_file_over_a_limit_raises_user_error(write_hub_file, monkeypatch):
    monkeypatch.setattr(parquet, "MAX_PARQUET_BYTES", 10**5)
    monkeypatch.setattr(parquet, "MAX_PARQUET_ROWS", 2)
    nested_row = json.loads('{"a":' * 51 + "1" + "}" * 51)
    for rows, message in [
        ([{"id": "1"}] * 3, "limit of 2 rows"),
        ([{"id": "x" * 10**6}], "over the limit"),
        ([{"id": "x" * 60_000}] * 2, "over the limit"),
        ([nested_row], "more than 50 levels"),
    ]:
        write_hub_file("allenai/openbookqa", "main/test-00000-of-00001", *rows)
        with pytest.raises(UserError, match=message):
            PublicSource("openbookqa", "test").read_split()


def test_both_ai2d_variants_are_read_only_if_all_shards_exist(write_hub_file):
    row = {"question": "Which?", "options": ["4", "3", "2", "1"], "answer": "3", "image": IMAGE}
    write_hub_file("Efficient-Large-Model/ai2d-no-mask", "data/test-00000-of-00001", row)
    write_hub_file("lmms-lab-encoder/ai2d", "data/test-00000-of-00002", row)
    with pytest.raises(UserError, match="did not serve"):
        QuestionsDataset(None, ["ai2d"]).compute_fingerprint()
    write_hub_file("lmms-lab-encoder/ai2d", "data/test-00001-of-00002", row)
    table = QuestionsDataset(None, ["ai2d"]).load()
    assert list(table["source"]) == ["ai2d_masked", "ai2d_masked", "ai2d_visible"]
    assert list(table["answer"]) == [3, 3, 3]


def test_training_questions_are_parsed_from_chat_turns(write_hub_file):
    turns = [{"value": f"<image>\nWhich?\nw\nx\ny\nz\n{INSTRUCTION}"}, {"value": "y"}]
    row = {"image": IMAGE, "conversations": turns}
    write_hub_file("lmms-lab/LLaVA-OneVision-Data", "ai2d(internvl)/train-00000-of-00001", row)
    user = "Question: Which?\nChoices:\nA. w\nB. x\nC. y\nD. z\nAnswer with the letter."
    row = {"images": [IMAGE], "texts": [{"user": user, "assistant": "Answer: C"}]}
    write_hub_file("HuggingFaceM4/the_cauldron", "tqa/train-00000-of-00001", row)
    table = TrainQuestionsDataset(None, ["ai2d", "tqa"]).load()
    columns = ["question", "options", "answer", "image", "rejected"]
    expected = ["Which?", list("wxyz"), 2, IMAGE["bytes"], None]
    assert table[columns].to_numpy().tolist() == [expected] * 2
    with pytest.raises(UserError, match=r"the Hub does not have it.*tqa_train_val_test\.zip"):
        QuestionsDataset(None, ["tqa"]).compute_fingerprint()


@pytest.mark.parametrize(
    ("user", "response", "expected_index"),
    [
        (f"Which?\nB\nA\nC\nD\n{INSTRUCTION}", "A", 1),
        (f"<image>\nWhich?B\nA\nC\nD {INSTRUCTION}", "B", 0),
        ("Which?\nA. B\nB. A\nC. C\nD. D\nAnswer with the option's letter directly.", "A", 0),
        (f"Which?\nB\nA\nC\nD\n{INSTRUCTION}", "E", None),
    ],
)
def test_letter_response_is_an_index_only_if_options_are_labelled(user, response, expected_index):
    question = parse_turn("1", user, response, b"")
    assert (question.question, question.options) == ("Which?", list("BACD"))
    assert question.answer == expected_index
