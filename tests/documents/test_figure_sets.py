import json

import pandas as pd
import pytest

from scigram.core.errors import UserError
from scigram.datasets.figure_sets import FigureRecordsDataset, OpenQuestionsDataset

FIGURE = {"caption": "Table 2: Scores.", "content_type": "table", "figure_type": "table"}
QUESTION = {"question": "Why?", "answer": "1.50", "explanation": "It is so.", "reference": "t.png"}
SPIQA = {"16v1": {"paper_id": "16v1", "all_figures": {"t.png": FIGURE}, "qa": [QUESTION]}}
CHARXIV = {"7": {"figure_id": 7, "query": "Why?", "answer": "1.50", "inst_category": 3}}
CHARTQA = [{"imgname": "c.png", "query": "Why?", "label": "1.50"}]


def write_file(directory, name, content=""):
    (directory / name).parent.mkdir(parents=True, exist_ok=True)
    (directory / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return str(directory / name)


@pytest.mark.parametrize(
    ("name", "content", "image", "benchmark", "category"),
    [
        ("test_human.json", CHARTQA, "png/c.png", "chartqa", "human"),
        ("data/reasoning_val.json", CHARXIV, "images/7.jpg", "charxiv", "number_in_chart"),
        ("SPIQA_testA.json", SPIQA, "SPIQA_testA_Images/16v1/t.png", "spiqa", "table"),
        ("q.csv", "\ufeffQuestion;Answer;Image\r\nWhy?;1.50;a\\b.png\r\n", "a/b.png", "own", None),
    ],
)
def test_published_formats_are_loaded_and_fingerprinted(
    tmp_path, name, content, image, benchmark, category
):
    image_path, dataset = (
        write_file(tmp_path, image),
        OpenQuestionsDataset(write_file(tmp_path, name, content)),
    )
    row = dataset.load()[["benchmark", "question", "answer", "image", "category"]].iloc[0]
    assert row.tolist() == [benchmark, "Why?", "1.50", image_path, category]
    before = dataset.compute_fingerprint()
    write_file(tmp_path, image, "edited")
    assert dataset.compute_fingerprint() != before


def test_hub_parquet_files_are_loaded(tmp_path):
    rows = {
        "a.parquet": {"query": "Why?", "label": ["14"], "human_or_machine": 1},
        "b.parquet": {"reasoning_q": "Why?", "reasoning_a": "2.50", "reasoning_a_type": 4},
    }
    for name, row in rows.items():
        pd.DataFrame([{**row, "image": {"bytes": b"png", "path": "p"}}]).to_parquet(tmp_path / name)
    table = OpenQuestionsDataset(None, [str(tmp_path / name) for name in rows]).load()
    assert table[["benchmark", "answer", "image", "category"]].to_numpy().tolist() == [
        ["chartqa", "14", b"png", "augmented"],
        ["charxiv", "2.50", b"png", "number"],
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("q.json", CHARTQA, "record 1: the image 'c.png' is not there"),
        ("q.json", {"a": {"b": 1}}, "not in a layout"),
        ("q.parquet", "text", "not in a layout"),
        ("q.csv", "question,answer\nWhy?,\n", "line 2: the question or its answer is empty"),
        ("q.xlsx", "", "not a JSON, JSONL or CSV"),
    ],
)
def test_invalid_file_raises_user_error(tmp_path, name, content, message):
    with pytest.raises(UserError, match=message):
        OpenQuestionsDataset(write_file(tmp_path, name, content)).compute_fingerprint()


def test_spiqa_is_loaded_as_figure_records(tmp_path):
    write_file(tmp_path, "SPIQA_train_val_Images/16v1/t.png")
    records = FigureRecordsDataset(write_file(tmp_path, "SPIQA_train.json", SPIQA)).load()
    assert records[["text", "paper", "kind", "number"]].to_numpy().tolist() == [
        ["Table 2: Scores.", "16v1", "table", "2"],
        ["It is so.", "16v1", "table", "2"],
    ]
