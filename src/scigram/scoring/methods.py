"""The methods by which a model answers, and the request that each makes."""

from collections.abc import Sequence
from itertools import permutations
from typing import Literal, NamedTuple

from scigram.core.options import Sampling
from scigram.protocols.models import ChatRequest, ChoiceRequest, ClosedChoiceRequest
from scigram.questions.answers import get_answer_type
from scigram.questions.styles import AnswerStyles, Style
from scigram.questions.turns import (
    AnswerPrompt,
    Question,
    build_choice_request,
    format_bare_prompt,
    format_in_style,
    format_styled_prompt,
)
from scigram.scoring.conditions import FAMILIAR_WORDING, QuestionVariant

Method = Literal["letter", "text", "generate"]
LETTER: Method = "letter"
TEXT: Method = "text"
GENERATE: Method = "generate"

# The templates of public training sets, which an untuned model knows. They are not configurable.
FAMILIAR_LETTER_STYLE = Style(
    prompts=["Question: {question}\nChoices:\n{options}\nAnswer with the letter."],
    option="{letter}. {text}",
    response="Answer: {letter}",
    hint="{question}\nHint: {context}",
)
FAMILIAR_TEXT_STYLE = Style(
    prompts=["{question} {options}?\nGive a very brief answer."],
    separator=", ",
    last_separator=" or ",
    capitalize=True,
    hint="{context}\n{question}",
)
MIN_CHARACTERS_PER_TOKEN = 2


class MethodRequest(NamedTuple):
    request: ChoiceRequest | ChatRequest
    is_lettered: bool = True  # False if the prompt shows no letters


def build_request(
    variant: QuestionVariant, method: str, prompt: AnswerPrompt, max_tokens: int
) -> MethodRequest:
    """Return the request that asks `variant` by `method`. A free-form answer is generated."""
    question, image = variant.question, variant.question["image"]
    if get_answer_type(question) != "choice":
        limit = max(max_tokens, len(question["answer_text"]) // MIN_CHARACTERS_PER_TOKEN)
        text = _format_free_form_prompt(question, prompt)
        return MethodRequest(
            ChatRequest(text, Sampling(max_tokens=limit, temperature=0, top_p=1), image)
        )
    greedy = Sampling(max_tokens=max_tokens, temperature=0, top_p=1)
    if isinstance(prompt, AnswerStyles) and variant.condition != FAMILIAR_WORDING:
        style = prompt.get_evaluation_style(method)
        similar = [other for other in prompt.choice.values() if other.response == style.response]
        style = _select_style([style, *similar], question)
        text = format_styled_prompt(question, prompt, style)
    elif method == TEXT or variant.condition == FAMILIAR_WORDING:
        style = FAMILIAR_TEXT_STYLE if method == TEXT else FAMILIAR_LETTER_STYLE
        style = _select_style([style], question)
        text = format_in_style(question, style)
    else:
        request = build_choice_request(question, prompt)
        generated = ChatRequest(request.prompt, greedy, image)
        return MethodRequest(generated if method == GENERATE else request)
    if method == GENERATE:
        return MethodRequest(ChatRequest(text, greedy, image), style.is_lettered)
    responses = tuple(style.list_responses(question["options"]))
    request_class = ClosedChoiceRequest if _has_prefix_pair(responses) else ChoiceRequest
    return MethodRequest(request_class(text, responses, image))


def _select_style(styles: list[Style], question: Question) -> Style:
    """Return the first of `styles` that can list the options of `question`, or a lettered one."""
    usable = (style for style in styles if style.can_list_options(question["options"]))
    return next(usable, FAMILIAR_LETTER_STYLE)


def _has_prefix_pair(responses: Sequence[str]) -> bool:
    """Return True if one response begins another, which could then never be the most probable."""
    return any(long.startswith(short) for short, long in permutations(set(responses), 2))


def _format_free_form_prompt(question: Question, prompt: AnswerPrompt) -> str:
    if not isinstance(prompt, AnswerStyles):
        return format_bare_prompt(question)
    name = "bbox" if get_answer_type(question) == "bbox" else "free_form"
    return format_styled_prompt(question, prompt, prompt.get_evaluation_style(name))
