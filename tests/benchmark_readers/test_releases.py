"""Tests of the release readers, on files built in each release's layout."""

import json
import os

import numpy as np
import pytest
from kedro.io import DatasetError
from PIL import Image

from scigram.core.errors import UserError
from scigram.datasets import QuestionsDataset, TrainQuestionsDataset
from scigram.images.decoding import decode


def write_json_lines(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(map(json.dumps, records)))


def write_image(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (200, 100), "blue").save(path)


def load_source(dataset_type, name, path, **entry):
    try:
        return dataset_type(None, [{"name": name, "path": str(path), **entry}]).load()
    except DatasetError as error:  # a run shows only the cause, too
        raise error.__cause__ from None


def build_arc_record(question_id, labels, answer):
    choices = [{"label": label, "text": f"option {n}"} for n, label in enumerate(labels)]
    return {
        "id": question_id,
        "question": {"stem": "Why?", "choices": choices},
        "answerKey": answer,
    }


@pytest.fixture
def arc_directory(tmp_path):
    for name in ("Easy", "Challenge"):
        for split in ("Train", "Dev", "Test"):
            keys = [("1234", "3"), ("ABCDE", "E"), ("ABC", "D")]
            records = [
                build_arc_record(f"{split}-{name}-{key}", labels, key) for labels, key in keys
            ]
            write_json_lines(tmp_path / f"ARC-V1/ARC-{name}/ARC-{name}-{split}.jsonl", *records)
    return tmp_path


def test_digit_answers_are_parsed_and_unknown_answers_are_rejected(arc_directory):
    table = load_source(QuestionsDataset, "arc", arc_directory)
    assert list(table["answer"]) == [2, 4, None] * 2
    assert list(table["rejected"]) == [None, None, "key_not_among_options"] * 2
    assert list(table["category"]) == ["easy"] * 3 + ["challenge"] * 3


def test_each_dataset_reads_its_configured_split(arc_directory):
    def get_splits(table):
        return {name.partition("-")[0] for name in table["question_id"]}

    assert get_splits(load_source(TrainQuestionsDataset, "arc", arc_directory)) == {"Train"}
    assert get_splits(load_source(QuestionsDataset, "arc", arc_directory)) == {"Test"}
    assert get_splits(load_source(QuestionsDataset, "arc", arc_directory, split="validation")) == {
        "Dev"
    }


def test_training_dataset_rejects_test_splits(arc_directory):
    with pytest.raises(UserError, match="reads only train splits"):
        load_source(TrainQuestionsDataset, "arc", arc_directory, split="test")
    with pytest.raises(UserError, match="is not a directory"):
        load_source(
            TrainQuestionsDataset, "arc", arc_directory / "ARC-V1/ARC-Easy/ARC-Easy-Test.jsonl"
        )
    with pytest.raises(UserError, match="no source `ai2d_masked` with a train split"):
        load_source(TrainQuestionsDataset, "ai2d_masked", arc_directory)
    (arc_directory / "ARC-V1/ARC-Easy/ARC-Easy-Train.jsonl").unlink()
    with pytest.raises(UserError, match=r"no ARC-Easy-Train.*https://.*data/01_raw/arc"):
        load_source(TrainQuestionsDataset, "arc", arc_directory)


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        (["sciencqa"], "Did you mean `scienceqa`"),
        ([{"name": "arc", "pth": "x"}], "Did you mean `path`"),
        (["arc", "arc"], "twice"),
        ([{"name": "ai2d", "repo": "some/copy"}], "one variant"),
        ("arc", "Give a list"),
    ],
)
def test_invalid_sources_configuration_raises_user_error(sources, message):
    with pytest.raises(UserError, match=message):
        QuestionsDataset(None, sources)


def test_file_with_unexpected_layout_raises_user_error(tmp_path):
    write_json_lines(tmp_path / "test.jsonl", {"question": "Why?"})
    with pytest.raises(UserError, match="not in its published layout"):
        load_source(QuestionsDataset, "openbookqa", tmp_path)


@pytest.mark.parametrize(
    ("size", "message"), [(None, "more than 50 levels"), (2 * 10**9, "over the limit of 1 GB")]
)
@pytest.mark.parametrize(
    ("name", "file"), [("openbookqa", "test.jsonl"), ("scienceqa", "problems.json")]
)
def test_release_file_over_a_limit_raises_user_error(tmp_path, name, file, size, message):
    (tmp_path / file).write_text("[" * 10**5)
    os.truncate(tmp_path / file, size or 10**5)
    with pytest.raises(UserError, match=f"{file}: .*{message}"):
        load_source(QuestionsDataset, name, tmp_path)


def test_user_questions_and_sources_are_concatenated_and_fingerprinted(
    arc_directory, tmp_path_factory
):
    user_file = tmp_path_factory.mktemp("own") / "own.jsonl"
    write_json_lines(user_file, {"question": "Which?", "options": ["None", "007"], "answer": "007"})
    dataset = QuestionsDataset(str(user_file), [{"name": "arc", "path": str(arc_directory)}])
    assert list(dataset.load()["source"]) == ["own"] + ["arc"] * 6
    fingerprints = {dataset.compute_fingerprint(), dataset.compute_fingerprint()}
    for file in (user_file, arc_directory / "ARC-V1/ARC-Easy/ARC-Easy-Test.jsonl"):
        file.write_text(file.read_text() + "\n")
        fingerprints.add(dataset.compute_fingerprint())
    assert len(fingerprints) == 3


def build_tqa_record(options, answer_text, **extra_fields):
    choices = {label: {"processedText": text} for label, text in zip("abc", options, strict=False)}
    question, answer = {"processedText": "Why?"}, {"processedText": answer_text}
    return {
        "beingAsked": question,
        "answerChoices": choices,
        "correctAnswer": answer,
        **extra_fields,
    }


def test_tqa_release_yields_answers_categories_and_rejection_reasons(tmp_path):
    text = {
        "N1": build_tqa_record(["true", "false"], "false", questionSubType="True or False"),
        "N2": build_tqa_record("xyz", "c", questionSubType="Matching"),
        "N3": build_tqa_record("xyz", "g"),
        "N4": build_tqa_record([], "magma"),
    }
    diagrams = {f"D{n}": build_tqa_record("xyz", "b", imagePath=f"images/{n}.png") for n in (1, 2)}
    lesson = {
        "topics": {"T_2": {"content": {"text": "Two."}}, "T_1": {"content": {"text": "One."}}},
        "questions": {"nonDiagramQuestions": text, "diagramQuestions": diagrams},
    }
    write_json_lines(tmp_path / "tqa_train_val_test/test/tqa_v2_test.json", [lesson])
    write_image(tmp_path / "tqa_train_val_test/test/images/1.png")
    table = load_source(QuestionsDataset, "tqa", tmp_path)
    assert table[["answer", "category", "context", "rejected"]].to_numpy().tolist() == [
        [1, "true/false", "One.\nTwo.", None],
        [2, "text multiple choice", "One.\nTwo.", None],
        [None, "text multiple choice", "One.\nTwo.", "key_not_among_options"],
        [None, "text multiple choice", "One.\nTwo.", "option_count"],
        [1, "diagram", None, None],
        [1, "diagram", None, "missing_image"],
    ]


@pytest.fixture
def ai2d_directory(tmp_path):
    label = {"rectangle": [[60, 30], [160, 60]], "replacementText": "A"}
    for number in (1, 2, 12):
        questions = {
            f"Question {n}?": {
                "abcLabel": bool(n),
                "answerTexts": list("wxyz"),
                "correctAnswer": n,
                "questionId": f"{number}.png-{n}",
            }
            for n in (0, 1)
        }
        diagram = {"imageName": f"{number}.png", "questions": questions}
        write_json_lines(tmp_path / f"ai2d/questions/{number}.png.json", diagram)
        write_image(tmp_path / f"ai2d/images/{number}.png")
    for number in (1, 2):
        write_json_lines(tmp_path / f"ai2d/annotations/{number}.png.json", {"text": {"T0": label}})
    (tmp_path / "ai2d_test_ids.csv").write_text("1\n")
    return tmp_path


def test_ai2d_letters_are_drawn_over_or_next_to_labels(ai2d_directory):
    table = load_source(QuestionsDataset, "ai2d", ai2d_directory)
    assert list(table["source"]) == ["ai2d_masked"] * 2 + ["ai2d_visible"] * 2
    assert table["image"][0] == table["image"][2] == str(ai2d_directory / "ai2d/images/1.png")
    masked, visible = (np.asarray(decode(table["image"][row])) for row in (1, 3))
    label, beside = np.s_[32:59, 62:159], np.s_[32:59, 42:59]
    assert not (masked[label] == (0, 0, 255)).all(axis=2).any() and masked[label].min() == 0
    assert (visible[label] == (0, 0, 255)).all()
    assert (visible[beside] == 255).all(axis=2).any() and (visible[beside] == 0).all(axis=2).any()


def test_ai2d_train_split_excludes_test_images_and_requires_test_ids(ai2d_directory):
    table = load_source(TrainQuestionsDataset, "ai2d", ai2d_directory).set_index("question_id")
    assert table["rejected"].to_dict() == {
        "12.png-0": None,
        "12.png-1": "missing_letters",
        "2.png-0": None,
        "2.png-1": None,
    }
    (ai2d_directory / "ai2d_test_ids.csv").write_text("")
    with pytest.raises(UserError, match="lists no test images"):
        load_source(TrainQuestionsDataset, "ai2d", ai2d_directory)
    (ai2d_directory / "ai2d_test_ids.csv").unlink()
    with pytest.raises(UserError, match=r"contains no ai2d_test_ids\.csv"):
        load_source(TrainQuestionsDataset, "ai2d", ai2d_directory)
