import json
from string import ascii_lowercase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scigram.questions.parsing import parse_answer
from scigram.questions.turns import format_json_response

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=40)
OPTIONS = ["a leaf", "the root", "E. coli", "B cells", "1.5"]
FORMS = [
    '{{"answer": "{letter}"}}',
    '```json\n{{\n  "Answer": "{upper}) {text}"\n}}\n```',
    "{{'answer': '{letter}'}}",
    '{{"answer": {upper}}}',
    '{{"answer": "{text}"}}',
    "{letter}",
    "({upper})",
    "{letter}) {text}",
    "{upper}. {text}",
    "{text}.",
    "{text} ({upper})",
    "<answer>{upper}</answer>",
    "<|begin_of_box|>{upper}<|end_of_box|>",
    "\\boxed{{\\textbf{{{upper}}}}}",
    "Answer: {upper}",
    "The correct answer is **{upper}**.",
    "The answer is {upper}. BECAUSE: a plant needs light.",
    "<think>The answer is a. Or b.</think>\nThe answer is option {letter}",
    "So it is $\\boxed{{{upper}}}$",
]

words = st.text(ascii_lowercase, min_size=3, max_size=8).map("the {}".format)
option_lists = st.lists(words, min_size=2, max_size=7, unique=True)
questions_with_answers = option_lists.flatmap(
    lambda o: st.tuples(st.just(o), st.integers(0, len(o) - 1))
)


@SEEDED
@given(questions_with_answers)
def test_every_common_response_format_is_parsed(question):
    options, index = question
    letter = ascii_lowercase[index]
    responses = [f.format(letter=letter, upper=letter.upper(), text=options[index]) for f in FORMS]
    assert {parse_answer(text, options) for text in [format_json_response(index), *responses]} == {
        index
    }


@SEEDED
@given(questions_with_answers, st.text())
def test_other_json_fields_are_ignored(question, reason):
    options, index = question
    text = json.dumps({"why": f"The answer is a. {reason}", "answer": ascii_lowercase[index]})
    assert parse_answer(text, options) == index


@SEEDED
@given(st.lists(st.sampled_from([*FORMS, "answer is ", "g)"]) | st.text()), st.lists(st.text()))
def test_any_text_gives_an_option_or_none(pieces, options):
    assert parse_answer("".join(pieces), options) in [None, *range(len(options))]


@SEEDED
@given(questions_with_answers, st.sampled_from([" or ", ", ", "/", " and "]))
def test_two_letters_or_an_out_of_range_letter_parse_to_none(question, separator):
    options, index = question
    two = ascii_lowercase[index] + separator + ascii_lowercase[(index + 1) % len(options)]
    for answer in (two, ascii_lowercase[len(options)]):
        for text in (answer, json.dumps({"answer": answer}), f"The answer is {answer}."):
            assert parse_answer(text, options) is None


@pytest.mark.parametrize(
    ("text", "index"),
    [
        ("", None),
        ("I cannot tell.", None),
        ("A plant has many parts.", None),
        ("The answer is a plant.", None),
        ("The answer is not b.", None),
        ("e.g. a stem", None),
        ('{"answer": null}', None),
        ('{"answer": "a"} {"answer": "b"}', None),
        ("a) the root", None),
        ("a) a leaf\nb) the root\nc) E. coli", None),
        ("<think>The answer is b.", None),
        ("The answer is b. No, the answer is d.", 3),
        ("The answer is b. No, the answer is c or d.", None),
        ("The answer is b. This answer is based on the picture.", 1),
        ("A leaf", 0),
        ("B cells", 3),
        ("The answer is E. coli.", 2),
        ('{"answer": 1.5}', 4),
        ('{"answer": "b', 1),
        ("B because roots take up water", 1),
        ("A is incorrect, so it must be B.", 1),
        ("A is wrong. C is correct.", 2),
        ("A is not the one.", None),
        ("At first I get \\boxed{A}. On a second look, the answer is B.", 1),
        ("The answer is a. No: \\boxed{B}", 1),
        ("Response: d", 3),
        ("a\nb\nc\nd\ne", None),
        ("A, B, C, D, E", None),
        ("the root (C)", None),
        ("A is left of the root.\nD. B cells", 3),
        ("The arrow leaves a leaf.\nthe root", 1),
        ("B. the root\nIt is not a leaf", 1),
        ("Water enters through the root.", 1),
        ("It is not the root.", None),
        ("It is a leaf or the root.", None),
    ],
)
def test_edge_case_responses_are_parsed(text, index):
    assert parse_answer(text, OPTIONS) == index


def test_letter_options_and_case_variants_are_disambiguated():
    assert parse_answer("b) A", ["C", "A", "B"]) == 1
    assert parse_answer("b", ["C", "A", "B"]) == 1
    assert parse_answer("A (B)", ["C", "A", "B"]) == 1
    assert parse_answer("B", ["C", "A", "B"], is_lettered=False) == 2
    assert parse_answer("K", ["C", "K", "B"]) == 1
    assert parse_answer("tt", ["TT", "Tt", "tt"]) == 2
