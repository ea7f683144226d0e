"""Read AI2D. Some questions refer to letters that replace labels, which must be drawn."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from scigram.core.limits import read_limited_bytes
from scigram.core.progress import create_progress_bar
from scigram.images.decoding import DECODING_ERRORS, decode, encode_png
from scigram.readers.benchmarks.files import HubFiles, MissingFileError, find_release_file
from scigram.readers.benchmarks.letters import draw_letters
from scigram.readers.benchmarks.question import Question, parse_answer_index
from scigram.readers.benchmarks.turns import parse_turn
from scigram.readers.files import read_json, read_text
from scigram.readers.parquet import read_parquet

_QUESTIONS_GLOB = "questions/[0-9]*.json"
_TEST_REPOS = {True: "lmms-lab-encoder/ai2d", False: "Efficient-Large-Model/ai2d-no-mask"}


def read_release(directory: Path, split: str, masked: bool) -> Iterator[Question]:
    """Yield the questions of `split`. Images that are not in the test list are for training."""
    ids_file = find_release_file(directory, "ai2d_test_ids.csv", "test_ids.*")
    if not (test_ids := set(re.findall(r"\b\d+\b", read_text(ids_file)))):
        raise MissingFileError(f"{ids_file} lists no test images")
    root = find_release_file(directory, _QUESTIONS_GLOB).parents[1]
    categories_file = root / "categories.json"
    categories = read_json(categories_file) if categories_file.is_file() else {}
    for file in create_progress_bar("Reading AI2D", "diagrams", sorted(root.glob(_QUESTIONS_GLOB))):
        if (file.name.partition(".")[0] in test_ids) == (split == "test"):
            diagram = read_json(file)
            category = categories.get(diagram["imageName"])
            yield from (
                replace(question, category=category)
                for question in _parse_questions(diagram, root, masked)
            )


def get_hub_files(split: str, masked: bool) -> HubFiles:
    if split == "train":
        return HubFiles("lmms-lab/LLaVA-OneVision-Data", ("ai2d(internvl)/train-*.parquet",))
    return HubFiles(_TEST_REPOS[masked], ("data/test-*.parquet",))


def read_hub_files(files: list[Path], split: str) -> Iterator[Question]:
    """Yield the questions in `files`, whose images already have their letters."""
    images: dict[bytes | None, bytes | None] = {}  # interned, to share between questions
    for row_index, row in enumerate(read_parquet(files)):
        image = row["image"] and row["image"]["bytes"]
        image, question_id = images.setdefault(image, image), f"{split}-{row_index}"
        if split == "train":
            turns = [turn_index["value"] for turn_index in row["conversations"]]
            for turn_index, (user, response) in enumerate(
                zip(turns[::2], turns[1::2], strict=True)
            ):
                yield parse_turn(f"{question_id}-{turn_index}", user, response, image)
        else:
            answer = parse_answer_index(row["answer"], row["options"])
            yield Question(
                question_id, row["question"], row["options"], answer, image, has_image=True
            )


def _parse_questions(diagram: dict[str, Any], root: Path, masked: bool) -> Iterator[Question]:
    image = root / "images" / diagram["imageName"]
    annotation = root / "annotations" / f"{diagram['imageName']}.json"
    needs_letters = any(record["abcLabel"] for record in diagram["questions"].values())
    letter_fields = (
        _render_letter_fields(image, annotation, masked)
        if needs_letters and image.is_file()
        else {}
    )
    for text, record in diagram["questions"].items():
        question = Question(
            question_id=record["questionId"],
            question=text,
            options=record["answerTexts"],
            answer=parse_answer_index(record["correctAnswer"], record["answerTexts"]),
            image=image,
            subtype="letters" if record["abcLabel"] else "words",
            has_image=True,
        )
        yield replace(question, **letter_fields) if record["abcLabel"] else question


def _render_letter_fields(image: Path, annotation: Path, masked: bool) -> dict[str, Any]:
    """Return the field `image` with its letters drawn, or `rejected` with the reason."""
    labels = read_json(annotation)["text"].values() if annotation.is_file() else []
    if not labels:
        return {"rejected": "missing_letters"}
    try:
        decoded = decode(read_limited_bytes(image))
    except DECODING_ERRORS:
        return {"rejected": "unreadable_image"}
    letters = [(label["replacementText"], label["rectangle"]) for label in labels]
    return {"image": encode_png(draw_letters(decoded, letters, masked))}
