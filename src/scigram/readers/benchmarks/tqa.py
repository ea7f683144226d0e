"""Read TQA. The context of a text question is its lesson."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from scigram.readers.benchmarks.files import HubFiles, find_release_file
from scigram.readers.benchmarks.question import Question, find_label_index
from scigram.readers.benchmarks.turns import parse_turn
from scigram.readers.files import read_json
from scigram.readers.parquet import read_parquet

logger = logging.getLogger(__name__)

Record = dict[str, Any]


def read_release(directory: Path, split: str) -> Iterator[Question]:
    split_name = "val" if split == "validation" else split
    file = find_release_file(
        directory,
        f"tqa_v2_{split_name}.json" if split_name == "test" else f"tqa_v1_{split_name}.json",
    )
    for lesson in read_json(file):
        text = _join_lesson_text(lesson)
        for question_id, record in lesson["questions"].get("nonDiagramQuestions", {}).items():
            yield _annotate_text_question(
                _parse_question(question_id, record), record.get("questionSubType"), text
            )
        for question_id, record in lesson["questions"].get("diagramQuestions", {}).items():
            image = file.parent / record["imagePath"]
            yield _annotate_diagram_question(
                replace(_parse_question(question_id, record), image=image)
            )


def get_hub_files(split: str) -> HubFiles | None:
    files = HubFiles("HuggingFaceM4/the_cauldron", ("tqa/train-*.parquet",))
    return files if split == "train" else None


def read_hub_files(files: list[Path], split: str) -> Iterator[Question]:
    logger.warning("The Hub has only TQA's diagram questions. Give `tqa` a `path` for the rest.")
    for row_index, row in enumerate(read_parquet(files)):
        image = row["images"][0]["bytes"] if row["images"] else None
        for turn_index, text in enumerate(row["texts"]):
            question_id = f"{split}-{row_index}-{turn_index}"
            yield _annotate_diagram_question(
                parse_turn(question_id, text["user"], text["assistant"], image)
            )


def _join_lesson_text(lesson: Record) -> str:
    """Return the text of the main topics. The adjunct topics contain review questions."""
    texts = (topic["content"]["text"].strip() for _, topic in sorted(lesson["topics"].items()))
    return "\n".join(filter(None, texts))


def _parse_question(question_id: str, record: Record) -> Question:
    labels = sorted(record.get("answerChoices") or {})
    options = [record["answerChoices"][label]["processedText"] for label in labels]
    correct_answer = (record.get("correctAnswer") or {}).get("processedText")
    answer = find_label_index(correct_answer, labels)
    if answer is None:  # the answer may be the option's text, such as "true"
        answer = find_label_index(correct_answer, options)
    return Question(question_id, record["beingAsked"]["processedText"], options, answer)


def _annotate_text_question(question: Question, subtype: str | None, lesson: str) -> Question:
    is_true_false = {option.lower().strip(" .") for option in question.options} == {"true", "false"}
    subtype = subtype or ("True or False" if is_true_false else "Multiple Choice")
    subtype = re.sub(r"\W+", "_", subtype.lower())
    category = "true/false" if subtype == "true_or_false" else "text multiple choice"
    return replace(question, context=lesson, category=category, subtype=subtype)


def _annotate_diagram_question(question: Question) -> Question:
    return replace(question, category="diagram", subtype="diagram", has_image=True)
