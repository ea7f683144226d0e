import pytest
from marking import STYLES

from scigram.questions.grading import is_correct_response
from scigram.questions.turns import format_instruction

POINTS = "What does the arrow from the cell point to?"
CASES = [  # answer type, question, answer, correct responses, incorrect responses
    (
        *("text", POINTS, "the Wall"),
        ["wall", "A wall.", "It is the wall.", "The arrow from the cell points to the wall."],
        ["cell wall", "It is the cell wall.", "not the wall", "wall or door", "walls", ""],
    ),
    (
        *("text", "Which is higher, oak or elm?", "elm"),
        ["Elm.", "It is the elm", "Oak is low.\nelm", '{"answer": "elm"}', "<answer>elm</answer>"],
        ["oak is higher than elm", "oak or elm", "oak"],
    ),
    ("text", "Is it?", "no", ["No.", "No, it is not."], ["Yes, no doubt.", "no idea"]),
    ("text", "Which?", "vitamin A", ["Vitamin A."], ["vitamin", "vitamin B"]),
    ("text", "Which?", "A", ["a", "Answer: A"], ["the", "B"]),
    ("text", "Which?", "Na+", ["na+"], ["Na"]),
    ("text", "Which?", "stage 21", ["Stage twenty-one"], ["stage 2 1"]),
    ("text", "In order?", "egg; larva", ["Egg, larva"], ["larva; egg"]),
    ("text", "What is inside?", "egg; larva", ["larva, the egg"], ["egg", "egg; larva; pupa"]),
    (
        *("text", "List the arrows.", "sun -> grass; grass -> hare"),
        ["grass → hare, sun → grass", "Sun -> grass -> hare.", "grass -> hare\nsun -> grass"],
        ["grass -> sun; grass -> hare", "sun -> grass", "sun -> grass; grass -> hare; a -> b"],
    ),
    ("text", "List the lines.", "x - y; y - z", ["z - y; x - y"], ["x - z; y - z"]),
    (
        *("number", "What is the value in 2015?", "1,200"),
        ["1200", "1260", "1,150 kg", "In 2015 it is 1200."],
        ["1261", "1200 or 1300", "-1200", "many"],
    ),
    ("number", "Which value?", "0.5", [".5", "0.52%"], ["5", "0.53"]),
    ("number", "How many arrows?", "21", ["Twenty-one.", "There are 21 arrows."], ["20", "22"]),
    ("number", "How many?", "0", ["None.", "zero", "There are no arrows."], ["0.01", "No idea"]),
    ("number", "Which is the peak?", "2015", ["2015."], ["2016"]),
    ("number", "In which year?", "1543", ["In 1543"], ["1544"]),
    (
        *("bbox", "Where?", "[10, 10, 30, 30]"),
        ["[10,10,30,50]", "(0.1, 0.1, 0.3, 0.3)"],
        ["[10, 10, 30, 51]", "[30, 30, 10, 10]", "[50, 50, 70, 70]", "[10, 10, 30]"],
    ),
    ("unanswerable", "Which?", "none", ["None.", "It cannot be determined."], ["the root"]),
]


@pytest.mark.parametrize(("answer_type", "text", "answer", "correct", "incorrect"), CASES)
def test_free_form_responses_are_graded(answer_type, text, answer, correct, incorrect):
    question = {"question": text, "answer_type": answer_type, "answer_text": answer}
    responses = [answer, *correct, *incorrect]
    accepted = [response for response in responses if is_correct_response(question, response)]
    assert accepted == [answer, *correct]


def test_bare_letter_is_an_options_text_if_the_prompt_had_no_letters():
    question = {"options": ["C", "A"], "answer": 1}
    assert is_correct_response(question, "A", is_lettered=False)
    assert not is_correct_response(question, "A")


def test_task_name_decides_whether_a_number_is_a_count():
    question = {"question": "How many kg?", "answer_type": "number", "answer_text": "100"}
    assert is_correct_response(question | {"task": "read_value"}, "103")
    assert not is_correct_response(question | {"question": "Bars?", "category": "count"}, "103")


@pytest.mark.parametrize("options", [["cell", "cell wall", "A cell is"], ["2", "3", "21"]])
def test_every_training_response_is_graded_as_correct(options):
    styles = STYLES.model_copy(
        update={"explanation": STYLES.explanation.model_copy(update={"fraction": 0.5})}
    )
    for number in range(60):
        question = {"question_id": str(number), "question": "Which?", "options": options}
        question |= {"answer": number % 3, "explanation": "A is left of 7 and the cell."}
        _, response = format_instruction(question, styles)
        assert is_correct_response(question, response), response
        assert not is_correct_response(question | {"answer": (number + 1) % 3}, response)
