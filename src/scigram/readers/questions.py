"""Read the user's own questions."""

import hashlib
import json
import re
from collections import Counter
from itertools import compress
from pathlib import Path

import pandas as pd

from scigram.core.errors import UserError
from scigram.readers.answers import resolve_answer_indexes
from scigram.readers.free_form import read_free_form_answer
from scigram.readers.options import RowOptions, read_options
from scigram.readers.question_images import QuestionImage, find_question_image
from scigram.readers.tables import Row, convert_to_text, read_rows

QUESTION_COLUMNS = {
    "question_id": r"id|qid|questionid",
    "question": r"question_?text|question_stem|stem",
    "options": r"choices|answer_?(options|choices)",
    "answer": r"correct|correct_?(answer|option)|answer_?key|key|answer_text",
    "image": r"image",  # find_question_image also reads columns of other names
    "context": r"hint|passage",
    "category": r"subject|topic",
}
_SPLIT_COLUMN = re.compile(r"(data_?|dataset_?)?(split|set|subset|partition|fold)(_?name)?")
_SPLITS = {
    "test": r"(mini)?test(ing|mini)?|eval(uation)?|holdout|held",
    "validation": r"(mini)?val|valid(ation)?|dev(elopment)?",
    "train": r"(mini)?train(ing|val)?",
}


def read_questions(path: Path) -> pd.DataFrame:
    """Return the columns question_id, question, options, answer (an index), image, context,
    category, split, answer_type, answer_text and counterfactual_id.

    A row without options is a free-form question, whose `answer` is -1.
    """
    rows = read_rows(path, QUESTION_COLUMNS, required={"question", "answer"})
    if not rows:
        raise UserError(f"{path}: contains no questions. Add one per row, below the header.")
    questions = [_read_question_text(row) for row in rows]
    free_form = [read_free_form_answer(row) for row in rows]
    texts, indexes = _read_choices(rows, [answer is None for answer in free_form])
    images = [find_question_image(row, [path.absolute().parent]) for row in rows]
    return pd.DataFrame(
        {
            "question_id": _assign_question_ids(rows, texts, images),
            "question": questions,
            "options": texts,
            "answer": indexes,
            "image": _build_nullable_series([image.path for image in images]),
            "context": _build_nullable_series([row.get_text("context") for row in rows]),
            "category": _build_nullable_series([row.get_text("category") for row in rows]),
            "split": _build_nullable_series([_read_split(row) for row in rows]),
            "answer_type": [answer.answer_type if answer else "choice" for answer in free_form],
            "answer_text": _build_nullable_series([a.text if a else "" for a in free_form]),
            "counterfactual_id": _build_nullable_series(
                [row.get_text("counterfactual_id") for row in rows]
            ),
        }
    )


def _read_choices(rows: list[Row], is_choice: list[bool]) -> tuple[list[list[str]], list[int]]:
    """Return each row's options and the correct one's index, or [] and -1 unless `is_choice`."""
    choice_rows = list(compress(rows, is_choice))
    options = [read_options(row) for row in choice_rows]
    choices = zip(options, resolve_answer_indexes(choice_rows, options), strict=True)
    pairs = [next(choices) if flag else (RowOptions([], []), -1) for flag in is_choice]
    return [row_options.texts for row_options, _ in pairs], [index for _, index in pairs]


def _build_nullable_series(values: list[str]) -> pd.Series:
    # pandas' own string type would turn None into NaN, which is truthy.
    return pd.Series([value or None for value in values], dtype=object)


def _read_question_text(row: Row) -> str:
    if not (question := row.get_text("question")):
        raise row.build_error("the question is empty. Write it, or delete the row.")
    return question


def _read_split(row: Row) -> str:
    """Return "test", "validation" or "train" if the row is marked so, or else ""."""
    cells = [
        convert_to_text(cell) for name, cell in row.cells.items() if _SPLIT_COLUMN.fullmatch(name)
    ]
    words = re.findall("[a-z]+", " ".join(cells).lower())
    for split, pattern in _SPLITS.items():
        if any(re.fullmatch(pattern, word) for word in words):
            return split
    return ""


def _assign_question_ids(
    rows: list[Row], options: list[list[str]], images: list[QuestionImage]
) -> list[str]:
    """Return each row's explicit id, or else a content hash that is independent of row order."""
    ids = []
    id_counts: Counter[str] = Counter()
    for row, choices, image in zip(rows, options, images, strict=True):
        explicit_id = row.get_text("question_id")
        if id_counts[explicit_id]:
            raise row.build_error(
                f"the id {explicit_id!r} is used by an earlier row. Make the ids unique."
            )
        content = [row.get_text("question"), choices, image.reference, row.get_text("context")]
        question_id = explicit_id or hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]
        id_counts[question_id] += 1
        ids.append(
            question_id
            if id_counts[question_id] == 1
            else f"{question_id}-{id_counts[question_id]}"
        )
    return ids
