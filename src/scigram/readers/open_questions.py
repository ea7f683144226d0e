"""Read open-ended questions: the user's own, or those of ChartQA, CharXiv or SPIQA."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from scigram.core.errors import UserError
from scigram.readers.figure_sets import ImageResolver, read_keyed_records, translate_layout_errors
from scigram.readers.parquet import read_parquet
from scigram.readers.question_images import find_question_image
from scigram.readers.tables import convert_to_text, read_rows

_COLUMNS = {
    "question": r"query|question_?text",
    "answer": r"label|answers|reference_?answer",
    "image": r"image",  # find_question_image also reads columns of other names
    "context": r"caption|passage",
    "category": r"subject|topic",
}
_CHARXIV_TYPES = {"1": "text_in_chart", "2": "text", "3": "number_in_chart", "4": "number"}


class OpenQuestion(NamedTuple):
    benchmark: str
    question: str
    answer: str
    image: str | bytes | None
    context: str | None = None
    category: str | None = None
    paper: str | None = None


def read_open_questions(path: Path) -> pd.DataFrame:
    """Return a row for each question in a Parquet file, a dataset release or a table."""
    with translate_layout_errors(path):
        if path.suffix.lower() == ".parquet":
            questions = list(map(_parse_hub_row, read_parquet([path])))
        elif entries := read_keyed_records(path):
            questions = list(_read_release_questions(entries, path))
        else:
            questions = list(_read_table_questions(path))
    if not questions or not all(question.answer for question in questions):
        raise UserError(f"{path}: lacks questions or their answers. Give a split that has both.")
    return pd.DataFrame(questions, dtype=object)


def _parse_hub_row(row: dict[str, Any]) -> OpenQuestion:
    image = row["image"]["bytes"]
    if "reasoning_q" in row:
        category = _CHARXIV_TYPES.get(str(row.get("reasoning_a_type")))
        question, answer, paper = row["reasoning_q"], row["reasoning_a"], row.get("original_id")
        return OpenQuestion(
            "charxiv", question, convert_to_text(answer), image, None, category, paper
        )
    category = {0: "human", 1: "augmented"}.get(row.get("human_or_machine", -1))
    return OpenQuestion(
        "chartqa", row["query"], _format_answer(row["label"]), image, None, category
    )


def _read_release_questions(
    entries: dict[str, dict[str, Any]], path: Path
) -> Iterator[OpenQuestion]:
    resolver = ImageResolver(path)
    for key, entry in entries.items():
        location = f"{path}, entry {key}"
        if "figure_id" in entry:
            image = resolver.resolve_path(f"{entry['figure_id']}.jpg", location)
            category = _CHARXIV_TYPES.get(entry.get("inst_category", ""))
            answer = convert_to_text(entry.get("answer"))
            yield OpenQuestion("charxiv", entry["query"], answer, image, None, category)
            continue
        for record in entry["qa"]:
            figure = entry["all_figures"][record["reference"]]
            image = resolver.resolve_path(f"{key}/{record['reference']}", location)
            metadata = (figure.get("caption"), figure.get("content_type"), key)
            yield OpenQuestion(
                "spiqa", record["question"], convert_to_text(record["answer"]), image, *metadata
            )


def _read_table_questions(path: Path) -> Iterator[OpenQuestion]:
    """Yield a table's questions. A name such as test_human.json identifies ChartQA's files."""
    resolver = ImageResolver(path)
    for row in read_rows(path, _COLUMNS, required={"question", "answer"}):
        question, answer = row.get_text("question"), _format_answer(row.cells.get("answer"))
        if not question or not answer:
            raise row.build_error(
                "the question or its answer is empty. Write it, or delete the row."
            )
        image = find_question_image(row, resolver.directories).path or None
        context, category, paper = (
            row.get_text(column) or None for column in ("context", "category", "paper")
        )
        if (kind := path.stem.rpartition("_")[2]) in ("human", "augmented"):
            yield OpenQuestion("chartqa", question, answer, image, None, kind)
        else:
            yield OpenQuestion("own", question, answer, image, context, category, paper)


def _format_answer(value: Any) -> str:
    return (
        ", ".join(map(convert_to_text, value))
        if isinstance(value, list)
        else convert_to_text(value)
    )
