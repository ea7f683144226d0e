import pytest
from engines.chat_server import make_choice, make_response

from scigram.protocols.models import ChoiceRequest

AS_JSON = ChoiceRequest("Which?", tuple(f'{{"answer": "{letter}' for letter in "abcd"))
AS_LINE = ChoiceRequest("Which?", tuple(f"Answer: {letter}" for letter in "ABCD"))
TIE = [0.25] * 4


@pytest.fixture
def get_probabilities(server, make_served_chat):
    def request_probabilities(completion_choice, request=AS_JSON, **settings):
        server.queue_responses(make_response(completion_choice))
        return make_served_chat(**settings).choose([request], "")[0]

    return request_probabilities


@pytest.mark.parametrize(
    ("text", "letter"),
    [
        *[(text, "b") for text in ("b", "B.", "(b)", "**B**", "b) a root", "B is right")],
        ('{"answer": "c"}', "c"),
        ('```json\n{"answer": "a"}\n```', "a"),
        ("Answer: D", "d"),
        ("Response: d", "d"),
        ("The answer is: (c), a leaf", "c"),
        ("The answer is a.", "a"),
        ("A leaf, so option c", "c"),
        ("b, a root", "b"),
        ("<think>Answer: a?</think>d", "d"),
    ],
)
def test_named_letter_has_probability_one_without_logprobs(get_probabilities, text, letter):
    assert get_probabilities(make_choice(text)) == [float(letter == option) for option in "abcd"]


@pytest.mark.parametrize(
    "text",
    [
        *("", "A leaf.", "The answer is a leaf.", "I cannot tell.", "Apple", "f", "e.g. roots"),
        *("a or b", "b and c", "(a, b, c, d)", "a, b", "a) or b)", "D-shaped", "Answer: cell"),
        *("a\nb\nc\nd", "A. B. C. D.", "a b c d e f", "A)\nB)\nC)"),
    ],
)
def test_response_without_option_letter_is_a_tie(get_probabilities, caplog, text):
    assert get_probabilities(make_choice(text)) == TIE
    assert "named no option in 1 of 1" in caplog.text


def test_truncated_article_is_not_parsed_as_option_letter(get_probabilities):
    assert get_probabilities(make_choice("The answer is a", "length")) == TIE


def test_logprobs_are_read_at_the_letter_token(server, get_probabilities):
    steps = [{"Answer": 0.9, "A": 0.1}, {":": 1}, {" b": 0.4, " B": 0.2, " c": 0.2, " the": 0.2}]
    assert get_probabilities(make_choice("Answer: b", steps=steps)) == pytest.approx(
        [0, 0.75, 0.25, 0]
    )
    assert server.bodies[0]["messages"][-1]["content"].endswith("(a, b, c, d).")


def test_letter_missing_from_logprobs_has_probability_one(get_probabilities):
    assert get_probabilities(make_choice("c", steps=[{"bytes:\\x63": 1}])) == [0, 0, 1, 0]


@pytest.mark.parametrize("status", [400, 403])
def test_rejected_logprobs_fall_back_to_parsing_the_letter(server, make_served_chat, status):
    refusal = (status, {"error": "You may not request logprobs from this model"})
    server.respond = lambda body: (
        refusal if "logprobs" in str(body) else make_response(make_choice("d"))
    )
    assert make_served_chat().choose([AS_LINE], "") == [[0, 0, 0, 1]]


@pytest.mark.parametrize(
    ("choice_request", "prefix"), [(AS_JSON, '{"answer": "'), (AS_LINE, "Answer:")]
)
def test_prefill_sends_common_prefix_as_assistant_message(
    server, get_probabilities, choice_request, prefix
):
    completion_choice = make_choice("The", "length", [{"The": 0.6, " C": 0.3, "a": 0.1}])
    assert get_probabilities(completion_choice, choice_request, prefill=True) == pytest.approx(
        [0.25, 0, 0.75, 0]
    )
    assert server.bodies[0]["messages"] == [
        {"role": "user", "content": "Which?"},
        {"role": "assistant", "content": prefix},
    ]
    assert server.bodies[0]["max_tokens"] == 1


def test_prefill_without_letter_in_logprobs_is_a_tie(get_probabilities):
    assert get_probabilities(make_choice("The", "length", [{"The": 0.9}]), prefill=True) == TIE
