"""Read ARC and OpenBookQA, which have the same format."""

from collections.abc import Iterator
from pathlib import Path

from scigram.readers.benchmarks.files import HubFiles, find_release_file
from scigram.readers.benchmarks.question import Question, find_label_index
from scigram.readers.files import parse_json_lines, read_text
from scigram.readers.parquet import read_parquet

_ARC_SETS = ("Easy", "Challenge")
_RELEASE_SPLITS = {"train": "train", "validation": "dev", "test": "test"}


def read_arc(directory: Path, split: str) -> Iterator[Question]:
    for name in _ARC_SETS:
        file = find_release_file(directory, f"ARC-{name}-{_RELEASE_SPLITS[split].title()}.jsonl")
        yield from _read_jsonl_questions(file, name.lower())


def read_openbookqa(directory: Path, split: str) -> Iterator[Question]:
    return _read_jsonl_questions(
        find_release_file(directory, f"{_RELEASE_SPLITS[split]}.jsonl"), None
    )


def get_arc_hub_files(split: str) -> HubFiles:
    return HubFiles("allenai/ai2_arc", tuple(f"ARC-{name}/{split}-*.parquet" for name in _ARC_SETS))


def get_openbookqa_hub_files(split: str) -> HubFiles:
    return HubFiles("allenai/openbookqa", (f"main/{split}-*.parquet",))


def read_hub_files(files: list[Path], _split: str) -> Iterator[Question]:
    for file in files:
        category = file.parent.name.partition("ARC-")[2].lower() or None
        for row in read_parquet([file]):
            stem = row["question_stem"] if "question_stem" in row else row["question"]
            answer = find_label_index(row["answerKey"], row["choices"]["label"])
            yield Question(row["id"], stem, row["choices"]["text"], answer, category=category)


def _read_jsonl_questions(file: Path, category: str | None) -> Iterator[Question]:
    for _, record in parse_json_lines(read_text(file), file):
        choices = record["question"]["choices"]
        yield Question(
            question_id=record["id"],
            question=record["question"]["stem"],
            options=[choice["text"] for choice in choices],
            answer=find_label_index(
                record.get("answerKey"), [choice["label"] for choice in choices]
            ),
            category=category,
        )
