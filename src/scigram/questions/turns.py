"""A question and its answer as chat turns."""

from collections.abc import Mapping
from random import Random
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from scigram.protocols.models import ChoiceRequest, Images, Prompt
from scigram.questions.answers import get_answer_type
from scigram.questions.styles import AnswerStyles, Style

# The catalog's `answer_prompt`: chat styles, or one template with a JSON response, as in the paper.
AnswerPrompt = AnswerStyles | Prompt
Question = Mapping[str, Any]

JSON_RESPONSE_PREFIX = '{"answer": "'


def format_instruction(question: Question, prompt: AnswerPrompt) -> tuple[str, str]:
    """Return the user's text and the response that train on `question`, of any `answer_type`.

    The style depends only on the question's id, and is equal within a counterfactual pair.
    """
    is_choice = get_answer_type(question) == "choice"
    if not isinstance(prompt, AnswerStyles):
        if is_choice:
            return format_json_prompt(question, prompt), format_json_response(question["answer"])
        return format_bare_prompt(question), question["answer_text"]
    random = Random(min(filter(None, (question["question_id"], question.get("counterfactual_id")))))
    style = _draw_style(question, prompt, random)
    user_text = format_styled_prompt(question, prompt, style, random.randrange(len(style.prompts)))
    if is_choice:
        response = style.list_responses(question["options"])[question["answer"]]
    else:
        response = style.list_responses([question["answer_text"]])[0]
    if question.get("explanation") and random.random() < prompt.explanation.fraction:
        user_text = prompt.explanation.prompt.format(prompt=user_text)
        response = prompt.explanation.response.format(
            explanation=question["explanation"], response=response
        )
    return user_text, response


def format_styled_prompt(
    question: Question, styles: AnswerStyles, style: Style, prompt_index: int = 0
) -> str:
    """Return the user's text for `question` in `style`, with its context if it has one."""
    text = format_in_style(question, style, prompt_index)
    if question.get("context") and not style.hint:
        return styles.context.format(context=question["context"], prompt=text)
    return text


def format_in_style(question: Question, style: Style, prompt_index: int = 0) -> str:
    """Return the prompt of `style` for `question`. It has the context only if `style.hint` does."""
    text = question["question"]
    if question.get("context") and style.hint:
        text = style.hint.format(question=text, context=question["context"])
    options = question["options"] if get_answer_type(question) == "choice" else []
    return style.format_prompt(text, options, prompt_index)


def format_bare_prompt(question: Question) -> str:
    """Return the text of `question` below its context, without options or an instruction."""
    return "\n".join(filter(None, (question.get("context"), question["question"])))


def format_json_prompt(question: Question, prompt: Prompt) -> str:
    """Return `prompt` filled with the text, options and context of `question`."""
    return prompt.fill(
        question=question["question"],
        options=list(zip(ascii_lowercase, question["options"], strict=False)),
        context=question.get("context"),
        has_image=bool(question.get("image")),
    )


def format_json_response(answer: int) -> str:
    """Return the JSON response that selects the option at index `answer`."""
    return f'{JSON_RESPONSE_PREFIX}{ascii_lowercase[answer]}"}}'


def list_json_choices(count: int) -> tuple[str, ...]:
    """Return the JSON response prefix that selects each of `count` options."""
    return tuple(JSON_RESPONSE_PREFIX + letter for letter in ascii_lowercase[:count])


def build_choice_request(question: Question, prompt: AnswerPrompt) -> ChoiceRequest:
    """Return the request that scores the letter of each option of `question` for a student."""
    if isinstance(prompt, AnswerStyles):
        style = prompt.get_evaluation_style("letter")
        text = format_styled_prompt(question, prompt, style)
        choices = tuple(style.list_responses(question["options"]))
    else:
        text = format_json_prompt(question, prompt)
        choices = list_json_choices(len(question["options"]))
    return ChoiceRequest(text, choices, question.get("image"))


def build_letter_request(prompt: str, option_count: int, image: Images = None) -> ChoiceRequest:
    """Return a teacher's or judge's request for a `prompt` that lists options as A, B and so on."""
    letters = ascii_uppercase[:option_count]
    return ChoiceRequest(prompt, tuple(f"Answer: {letter}" for letter in letters), image)


def _draw_style(question: Question, styles: AnswerStyles, random: Random) -> Style:
    answer_type = get_answer_type(question)
    if answer_type == "choice":
        options = list(question["options"])
        weighted = (style for style in styles.choice.values() if style.weight)
        candidates = [style for style in weighted if style.can_list_options(options)]
    else:
        candidates = list((styles.bbox if answer_type == "bbox" else styles.free_form).values())
    if not candidates:
        return styles.get_evaluation_style("letter")
    return random.choices(candidates, [style.weight for style in candidates])[0]
