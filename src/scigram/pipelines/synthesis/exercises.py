"""The book's own exercises as questions on its figures."""

import hashlib
import re
from typing import Any

import pandas as pd

from scigram.core.hashing import compute_digest
from scigram.core.limits import FileTooLargeError
from scigram.core.tables import build_table, iterate_records
from scigram.gates import reject
from scigram.protocols.models import ImageStore
from scigram.questions.image_references import needs_image
from scigram.questions.overlap import find_repeated_texts

KIND = "exercise"
COLUMNS = {
    **dict.fromkeys(["question_id", "sha256", "image", "kind", "question", "answer_type"], "str"),
    "options": "object",  # empty for a free-form answer
    "answer": "int64",  # -1 for a free-form answer
    "answer_text": "str",  # null for a choice question
}
NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


def convert_exercises(
    exercises: pd.DataFrame,
    images: pd.DataFrame,
    diagrams: pd.DataFrame,
    benchmark_questions: pd.DataFrame,
    store: ImageStore,
    enabled: bool,
) -> pd.DataFrame:
    """Return a question for each of `exercises` whose figure is among `images`.

    One with a benchmark question's text is rejected whatever its answer, since a benchmark that
    was built from this book may have rewritten the answer as options.
    """
    originals = images.dropna(subset="sha256").set_index("sha256")["original"].to_dict()
    pairs = (
        (originals.get(_hash_figure(exercise, store)), exercise)
        for exercise in iterate_records(exercises if enabled else exercises.head(0))
    )
    rows = (_build_row(sha256, exercise) for sha256, exercise in pairs if sha256)
    questions = build_table(rows, COLUMNS).drop_duplicates("question_id", ignore_index=True)
    is_visual = [
        needs_image(row["question"], row["options"], row["answer_text"] or "")
        for row in iterate_records(questions)
    ]
    reasons = {
        "test_question": find_repeated_texts(questions, benchmark_questions),
        "figure_rejected": ~questions["sha256"].isin(diagrams["sha256"]),
        "figure_not_needed": ~pd.Series(is_visual, questions.index, bool),
    }
    return reject(questions, reasons)


def _hash_figure(exercise: dict[str, Any], store: ImageStore) -> str | None:
    """Return the SHA-256 of the exercise's image, or None if its file cannot be read."""
    try:
        return hashlib.sha256(exercise["data"] or store.fetch(exercise["url"])).hexdigest()
    except OSError, FileTooLargeError:
        return None


def _build_row(sha256: str, exercise: dict[str, Any]) -> dict[str, Any]:
    options, answer = list(exercise["options"]), exercise["answer_text"]
    if options:
        fields = {"answer_type": "choice", "answer": options.index(answer), "answer_text": None}
    elif NUMBER.fullmatch(answer.rstrip(".")):
        fields = {"answer_type": "number", "answer": -1, "answer_text": answer.rstrip(".")}
    else:
        fields = {"answer_type": "text", "answer": -1, "answer_text": answer}
    return {
        "question_id": f"{KIND}-{compute_digest(sha256, exercise['question'], options)[:16]}",
        "sha256": sha256,
        "image": sha256,
        "kind": KIND,
        "question": exercise["question"],
        "options": options,
        **fields,
    }
