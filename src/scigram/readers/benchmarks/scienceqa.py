"""Read ScienceQA. The category is the subject, and the context is the hint."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scigram.readers.benchmarks.files import HubFiles, find_release_file
from scigram.readers.benchmarks.question import Question, parse_answer_index
from scigram.readers.files import read_json
from scigram.readers.parquet import read_parquet

_ANSWER_KEY_FILE = "test_metadata.json"
_MAX_OPTIONS = 5


def read_release(directory: Path, split: str) -> Iterator[Question]:
    file = find_release_file(directory, "problems.json", _ANSWER_KEY_FILE)
    split_name = "val" if split == "validation" else split
    # The image archives extract to a directory named after the split.
    candidates = [
        parent / split_name
        for parent in (file.parent / "images", file.parent, directory / "images")
    ]
    image_directory = next(filter(Path.is_dir, candidates), directory / split_name)
    for question_id, problem in read_json(file).items():
        if problem["split"] == split_name and file.name == _ANSWER_KEY_FILE:
            yield _parse_answer_key_entry(question_id, problem)
        elif problem["split"] == split_name:
            image = image_directory / question_id / problem["image"] if problem["image"] else None
            yield _parse_question(question_id, problem, image)


def get_hub_files(split: str) -> HubFiles:
    return HubFiles("derek-thomas/ScienceQA", (f"data/{split}-*.parquet",))


def read_hub_files(files: list[Path], split: str) -> Iterator[Question]:
    for row_index, row in enumerate(read_parquet(files)):
        yield _parse_question(f"{split}-{row_index}", row, row["image"] and row["image"]["bytes"])


def _parse_question(
    question_id: str, problem: dict[str, Any], image: Path | bytes | None
) -> Question:
    return Question(
        question_id=question_id,
        question=problem["question"],
        options=problem["choices"],
        answer=parse_answer_index(problem["answer"], problem["choices"]),
        image=image,
        context=problem["hint"],
        category=problem["subject"],
        subtype=problem["topic"],
        grade=_parse_grade(problem),
        has_image=bool(problem["image"]),
    )


def _parse_answer_key_entry(question_id: str, problem: dict[str, Any]) -> Question:
    """Return a question without text, which can only score a file of predictions."""
    options = [""] * _MAX_OPTIONS
    return Question(
        question_id=question_id,
        question="",
        options=options,
        answer=parse_answer_index(problem["answer"], options),
        context="(a hint)" if problem["has_hint"] else None,
        category=problem["subject"],
        grade=_parse_grade(problem),
        has_image=problem["has_image"],
        rejected="key_only",
    )


def _parse_grade(problem: dict[str, Any]) -> int | None:
    return int(problem["grade"].removeprefix("grade")) if problem["grade"] else None
