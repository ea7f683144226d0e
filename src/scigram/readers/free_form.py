"""Read the answer of a question that has no options."""

import re
from typing import NamedTuple

from scigram.questions.grading import parse_box
from scigram.questions.text_matching import list_numbers
from scigram.readers.option_labels import parse_label
from scigram.readers.options import has_options
from scigram.readers.tables import Row, convert_to_text

FREE_FORM_TYPES = ("text", "number", "bbox", "unanswerable")
_NUMBER = re.compile(r"[-−+$€£]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?\s?%?")
_BOX = re.compile(r"\[\s*[\d.]+(?:\s*,\s*[\d.]+){3}\s*\]")


class FreeFormAnswer(NamedTuple):
    answer_type: str
    text: str


def read_free_form_answer(row: Row) -> FreeFormAnswer | None:
    """Return the answer of a row without options, or None if it is a choice question."""
    declared_type = row.get_text("answer_type").lower()
    if has_options(row) or declared_type == "choice":
        return None
    text = _read_answer_text(row)
    if not text and declared_type == "unanswerable":
        text = declared_type
    if not text:
        raise row.build_error("the answer is empty. Write it, or delete the row.")
    if declared_type in FREE_FORM_TYPES:
        _check_answer(row, declared_type, text)
        return FreeFormAnswer(declared_type, text)
    if len(parse_label(text)) == 1 and not any(map(str.isdigit, text)):
        raise row.build_error(
            f"has no options, but its answer {text!r} is an option's letter. Name their column "
            "`options`, or set `answer_type` to text for a free-form question."
        )
    if _NUMBER.fullmatch(text):
        return FreeFormAnswer("number", text)
    return FreeFormAnswer("bbox" if _BOX.fullmatch(text) and _is_box(text) else "text", text)


def _read_answer_text(row: Row) -> str:
    value = row.cells.get("answer")
    if row.get_text("answer_text") or not isinstance(value, list):
        return row.get_text("answer_text") or row.get_text("answer")
    if len(value) == 1 and not isinstance(value[0], list | dict):
        return convert_to_text(value[0])
    text = f"[{', '.join(map(convert_to_text, value))}]"
    return text if _BOX.fullmatch(text) else row.get_text("answer")


def _check_answer(row: Row, answer_type: str, text: str) -> None:
    if answer_type == "number" and len(list_numbers(text)) != 1:
        raise row.build_error(f"the answer {text!r} is not one number. Set `answer_type` to text.")
    if answer_type == "bbox" and not _is_box(text):
        raise row.build_error(
            f"the answer {text!r} is not a box. Give [left, top, right, bottom] in percent of the "
            "image's width and height."
        )


def _is_box(text: str) -> bool:
    box = parse_box(text)
    return box is not None and max(box) <= 100
