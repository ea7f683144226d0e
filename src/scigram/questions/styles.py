"""The templates that write a question and its answer as chat turns."""

from collections.abc import Sequence
from string import Formatter, ascii_uppercase
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from scigram.core.options import Options
from scigram.questions.shuffling import has_option_references
from scigram.questions.wording import capitalize_first_word

MAX_INLINE_OPTION_WORDS = 6


def _create_template_validator(*names: str) -> Any:
    """Return a validator that allows only the placeholders `names`, without format specifiers."""

    def check_template(template: str) -> str:
        for _, name, specifier, conversion in Formatter().parse(template):
            if name is not None and (name not in names or specifier or conversion):
                raise ValueError(f"use only {', '.join(f'{{{name}}}' for name in names)}")
        return template

    return AfterValidator(check_template)


PromptText = Annotated[str, _create_template_validator("question", "options")]
OptionText = Annotated[str, _create_template_validator("letter", "text")]
HintText = Annotated[str, _create_template_validator("question", "context")]


class Style(Options):
    """One response format, and the prompts that ask for it."""

    prompts: list[PromptText] = Field(min_length=1)
    weight: float = Field(default=1, ge=0)
    option: OptionText = "{text}"
    separator: str = "\n"
    last_separator: str | None = None
    response: OptionText = "{text}"
    capitalize: bool = False  # the response's first word, unless two responses would be equal
    hint: HintText | None = None  # puts a context in the question, rather than above the prompt

    @property
    def is_lettered(self) -> bool:
        return "{letter}" in self.option

    def can_list_options(self, options: Sequence[str]) -> bool:
        """Return False if `options` need letters, or their boundaries would be ambiguous."""
        if self.is_lettered:
            return True
        if has_option_references(options):
            return False
        if "\n" in self.separator:
            return not any("\n" in option for option in options)
        separators = [self.separator, self.last_separator or self.separator, "\n"]
        return not any(
            len(option.split()) > MAX_INLINE_OPTION_WORDS
            or any(separator in option for separator in separators)
            for option in options
        )

    def format_prompt(self, question: str, options: Sequence[str], prompt_index: int = 0) -> str:
        """Return the prompt at `prompt_index`, filled with `question` and `options`."""
        items = _fill_for_each_option(self.option, options)
        if self.last_separator and len(items) > 1:
            items[-2:] = [self.last_separator.join(items[-2:])]
        template = self.prompts[prompt_index]
        return template.format(question=question, options=self.separator.join(items))

    def list_responses(self, options: Sequence[str]) -> list[str]:
        """Return the response that selects each of `options`."""
        responses = _fill_for_each_option(self.response, options)
        if not self.capitalize:
            return responses
        capitalized = [text.strip() and capitalize_first_word(text) for text in responses]
        return capitalized if len(set(capitalized)) == len(set(responses)) else responses


class Explanation(Options):
    fraction: float = Field(ge=0, le=1)
    prompt: Annotated[str, _create_template_validator("prompt")]
    response: Annotated[str, _create_template_validator("explanation", "response")]


class EvaluationStyles(Options):
    """The name of the style that each evaluation method, and each free-form type, asks in."""

    letter: str
    text: str
    generate: str
    free_form: str
    bbox: str


class AnswerStyles(Options):
    """The content of conf/base/prompts/answer_styles.yml."""

    choice: dict[str, Style]
    free_form: dict[str, Style]
    bbox: dict[str, Style]
    context: Annotated[str, _create_template_validator("context", "prompt")]
    explanation: Explanation
    evaluation: EvaluationStyles

    def get_evaluation_style(self, name: str) -> Style:
        """Return the style of `name`, which is a field of `evaluation`."""
        return getattr(self, _get_group_name(name))[getattr(self.evaluation, name)]

    @model_validator(mode="after")
    def _check_styles(self) -> Self:
        for name, style_name in self.evaluation:
            group_name = _get_group_name(name)
            group = getattr(self, group_name)
            if style_name not in group:
                raise ValueError(f"`evaluation.{name}` must be one of {', '.join(group)}")
            if not any(style.weight for style in group.values()):
                raise ValueError(f"`{group_name}` needs a style with a `weight` above 0")
        letter_style = self.get_evaluation_style("letter")
        if not letter_style.is_lettered or not letter_style.response.endswith("{letter}"):
            raise ValueError("`evaluation.letter` needs a style whose response ends in {letter}")
        return self


def _get_group_name(evaluation_name: str) -> str:
    return evaluation_name if evaluation_name in ("free_form", "bbox") else "choice"


def _fill_for_each_option(template: str, options: Sequence[str]) -> list[str]:
    pairs = zip(ascii_uppercase, options, strict=False)
    return [template.format(letter=letter, text=text) for letter, text in pairs]
