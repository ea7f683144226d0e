import re

import pandas as pd
import pytest

from scigram.gates import kept
from scigram.pipelines.synthesis.checks import check_questions
from scigram.pipelines.synthesis.options import CheckOptions, QuestionGateOptions
from scigram.pipelines.synthesis.selection import gate_generated
from scigram.questions.wording import has_overlapping_options

LAYERS = ["Crust", "Mantle", "Inner core", "Outer core"]
GATES = QuestionGateOptions(distinct_options=True, min_key_lead=0.1, max_blind_share=0.2)


class FakeVerifier:
    """Biased towards option A. Selects "Mantle" from the text alone, "Crust" only with an image."""

    def choose(self, requests, task):
        for request in requests:
            options = re.findall(r"^[A-G]\. (.*)$", request.prompt, re.MULTILINE)
            if "by heart" in request.prompt:
                weights = [9 if option == "Mantle" else 1 for option in options]
            else:
                weights = [3 if option == "Crust" and request.image else 1 for option in options]
            weights[0] *= 4
            yield [weight / sum(weights) for weight in weights]


def build_drafts(*rows):
    table = pd.DataFrame(rows, columns=["question", "options", "answer"])
    return table.assign(sha256="diagram", form="free", rejected=None)


def test_rotations_cancel_position_bias_and_detect_text_only_questions(prompt):
    questions = build_drafts(
        ("Which is thinnest?", ["Mantle", "Inner core", "Crust", "Outer core"], 2),
        ("Which is outermost?", ["Mantle", "Inner core", "Crust", "Outer core"], 0),
        ("Which do you know by heart?", LAYERS, 1),
        ("Which is rock?", ["Mantle", "Crust", "None of the above"], 1),
    )
    checked = check_questions(
        questions, FakeVerifier(), prompt("check"), CheckOptions(key=True, blind=True)
    )
    assert (checked["key_lead"] > 0).tolist() == [True, False, True, True]
    assert checked["blind"].dropna().to_dict() == {0: False, 2: True, 3: False}
    assert checked["best_wrong_option"][1] == "Crust"
    assert gate_generated(checked, GATES)["rejected"][1] == "key_not_first"


def test_text_only_check_stops_after_first_incorrect_answer(prompt):
    text_only_prompts = []

    class SpyVerifier(FakeVerifier):
        def choose(self, requests, task):
            text_only_prompts.extend(request.prompt for request in requests if not request.image)
            return super().choose(requests, task)

    questions = build_drafts(("Which is thinnest?", LAYERS, 0), ("Which is hottest?", LAYERS, 3))
    check_questions(questions, SpyVerifier(), prompt("check"), CheckOptions(key=True, blind=True))
    assert len(text_only_prompts) == 1 and "thinnest" in text_only_prompts[0]


def test_disabled_checks_send_no_requests_and_reject_nothing(prompt):
    disabled = CheckOptions(key=False, blind=False)
    checked = check_questions(build_drafts(("Which?", LAYERS, 0)), None, prompt("check"), disabled)
    assert len(kept(gate_generated(checked, GATES))) == 1


@pytest.mark.parametrize(
    ("visual_count", "expected_count"), [(0, 0), (3, 0), (4, 1), (16, 4), (100, 10)]
)
def test_text_only_questions_are_capped_at_max_fraction(visual_count, expected_count):
    questions = build_drafts(
        *[(f"Question {index}?", LAYERS, 0) for index in range(visual_count + 10)]
    )
    checked = questions.assign(blind=questions.index < 10, key_lead=0.5)
    gated = gate_generated(checked, GATES)
    assert kept(gated)["blind"].sum() == expected_count
    assert len(kept(gated)) == visual_count + expected_count


def test_question_is_duplicate_only_of_a_kept_question():
    questions = build_drafts(
        *[(text, LAYERS, 0) for text in ("Which is hot?", "which is HOT", "Which is hot?")]
    )
    gated = gate_generated(questions.assign(blind=False, key_lead=[0.05, 0.5, 0.5]), GATES)
    assert gated["rejected"].fillna("").tolist() == ["key_unsure", "", "duplicate"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["The nucleus", "nucleus."], True),
        (["Cell walls", "cell wall"], True),
        (["Water", "Water and salt"], True),
        (["", "Water"], True),
        (LAYERS, False),
        (["5", "-5", "0.5", "50"], False),
        (["A", "B", "C"], False),
        (["Vitamin A", "Vitamin B"], False),
    ],
)
def test_has_overlapping_options_detects_containment(options, expected):
    assert has_overlapping_options(options) is expected
