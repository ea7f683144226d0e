from collections import Counter

import pytest
from kedro.io import DatasetError
from marking import JSON_PROMPT, STYLES, STYLES_PATH

from scigram.core.errors import UserError
from scigram.datasets import AnswerStylesDataset
from scigram.questions.turns import format_instruction

QUESTION = {"question": "Which is {first}?", "options": ["root", "stem", "leaf"], "answer": 1}


def format_many(count=1000, **fields):
    rows = [QUESTION | fields | {"question_id": f"q{number}"} for number in range(count)]
    return [format_instruction(row, STYLES) for row in rows]


def test_response_formats_follow_the_weights_and_prompts_determine_them():
    turns = format_many()
    counts = Counter(response for _, response in turns)
    expected = {"Answer: B": 300, "B. stem": 200, "stem (B)": 200, "stem": 300}
    assert counts == pytest.approx(expected, abs=45)
    assert len(set(turns)) == len({text for text, _ in turns}) > 10
    assert ("Which is {first}? root, stem or leaf?", "stem") in turns


def test_counterfactual_pair_has_one_prompt():
    for number in range(200):
        first, second = f"a{number}", f"{number}b"
        pair = [
            QUESTION | {"question_id": first, "counterfactual_id": second, "explanation": "So."},
            QUESTION | {"question_id": second, "counterfactual_id": first, "explanation": "No."},
        ]
        assert len({format_instruction(row, STYLES)[0] for row in pair}) == 1


def test_explanation_precedes_the_answer_only_where_it_is_requested():
    turns = format_many(answer_type="number", answer_text="3", options=[], explanation="A, B, C.")
    assert {("Explain" in text, response) for text, response in turns} == {
        (False, "3"),
        (True, "A, B, C.\n3"),
    }
    assert 30 < sum("Explain" in text for text, _ in turns) < 70


def test_options_that_need_letters_or_lines_get_them():
    assert all("C" in text for text, _ in format_many(50, options=["x", "y", "both a and b"]))
    assert all("\n" in text for text, _ in format_many(50, options=["x, y", "y, x"]))


def test_context_is_in_every_prompt():
    assert all(text.count("A lesson.\n") == 1 for text, _ in format_many(30, context="A lesson."))


def test_single_template_keeps_the_json_response():
    text, response = format_instruction(QUESTION, JSON_PROMPT)
    assert "b) stem" in text and response == '{"answer": "b"}'


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Q: {question}", "Q: {question.__class__}", "use only {question}, {options}"),
        ("text: inline", "text: plain", "`evaluation.text` must be one of letter,"),
        ("letter: letter\n", "letter: inline\n", "response ends in {letter}"),
        ("weight: 100", "weight: 0", "`bbox` needs a style"),
        ("choice:", "choice: [", "invalid YAML"),
    ],
)
def test_invalid_styles_are_refused_with_the_cause(tmp_path, old, new, message):
    path = tmp_path / "styles.yml"
    path.write_text(STYLES_PATH.read_text().replace(old, new))
    with pytest.raises(DatasetError) as error:
        AnswerStylesDataset(str(path)).compute_fingerprint()
    assert isinstance(error.value.__cause__, UserError) and message in str(error.value)
