import hashlib
import re

import pandas as pd
import pytest

from scigram.pipelines.synthesis.calibration import calibrate_verifier
from scigram.pipelines.synthesis.checks import check_questions
from scigram.pipelines.synthesis.exercises import convert_exercises
from scigram.pipelines.synthesis.options import CheckOptions
from scigram.services.image_store import ImageStore

CELL, PHOTO, SMALL_CELL = (hashlib.sha256(data).hexdigest() for data in (b"1", b"2", b"3"))
DIAGRAMS = pd.DataFrame({"sha256": [CELL]})
IMAGES = pd.DataFrame({"sha256": [CELL, PHOTO, SMALL_CELL], "original": [CELL, PHOTO, CELL]})


def convert_rows(rows, store=None, benchmark=(), enabled=True):
    exercises = pd.DataFrame(rows, columns=["data", "question", "options", "answer_text"])
    tests = pd.DataFrame({"question": benchmark}, dtype="str")
    return convert_exercises(exercises.assign(url="none"), IMAGES, DIAGRAMS, tests, store, enabled)


def test_exercises_become_questions_unless_leaked_or_without_a_diagram(tmp_path):
    rows = [
        (b"1", "Which is outermost in the diagram?", ["Nucleus", "Wall"], "Wall"),
        (b"3", "How many vacuoles?", [], "2."),
        (b"1", "What is part B?", [], "The nucleus."),
        (b"2", "What is in the tube?", [], "Limewater."),
        (None, "What is missing?", [], "Its file."),
    ]
    questions = convert_rows(rows, ImageStore(data_root=tmp_path), ["3. what is part B"])
    columns = ["sha256", "answer_type", "answer", "answer_text", "rejected"]
    assert questions[columns].fillna("").to_numpy().tolist() == [
        [CELL, "choice", 1, "", ""],
        [CELL, "number", -1, "2", ""],
        [CELL, "text", -1, "The nucleus.", "test_question"],
        [PHOTO, "text", -1, "Limewater.", "figure_rejected"],
    ]
    assert convert_rows(rows, enabled=False).empty


@pytest.mark.parametrize(
    ("question", "options", "expected"),
    [
        ("Which statement about the lungs is false?", ["Air", "Gas"], "figure_not_needed"),
        ("Where is bile made?", [], "figure_not_needed"),
        ("What causes the star at stage D to collapse?", [], "figure_not_needed"),
        ("What does part B consist of?", [], ""),
        ("Which layer has ozone?", ["A", "B"], ""),
    ],
)
def test_exercise_on_the_lesson_alone_is_rejected(question, options, expected):
    questions = convert_rows([(b"1", question, options, options[0] if options else "Gas.")])
    assert questions["rejected"].fillna("").tolist() == [expected]


class FakeVerifier:
    """Selects the correct option of the first `known_count` questions, and else the distractor."""

    def __init__(self, known_count):
        self.known_count = known_count

    def choose(self, requests, task):
        for request in requests:
            is_known = int(re.search(r"item (\d+)", request.prompt)[1]) < self.known_count
            yield [0.9, 0.1] if ("A. Wall" in request.prompt) == is_known else [0.1, 0.9]


@pytest.mark.parametrize(
    ("question_count", "known_count", "expected"), [(40, 32, False), (40, 22, True), (5, 0, None)]
)
def test_verifier_at_chance_checks_no_answer(prompt, question_count, known_count, expected):
    rows = [
        (b"1", f"What is this item {i}?", ["Wall", "Core"], "Wall") for i in range(question_count)
    ]
    known, verifier = convert_rows(rows), FakeVerifier(known_count)
    arguments = verifier, prompt("check"), CheckOptions(key=True, blind=False)
    calibration = calibrate_verifier(known, known.head(0), DIAGRAMS, *arguments)
    assert calibration["is_at_chance"] is expected
    checked = check_questions(known, *arguments, calibration)
    assert checked["key_lead"].isna().all() == bool(expected)
