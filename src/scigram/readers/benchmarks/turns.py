"""Parse diagram questions that the Hub has only as chat turns, with options in the prompt."""

import re

from scigram.readers.benchmarks.question import Question, find_label_index

_INSTRUCTIONS = re.compile(
    r"^\s*Question:|\nChoices:|\s(Answer with the (option's )?letter|Please answer the question).*"
)
_UNLABELLED_OPTION_COUNT = 4  # only AI2D has no letters, and it always has four options


def parse_turn(question_id: str, user: str, assistant: str, image: bytes | None) -> Question:
    text = _INSTRUCTIONS.sub("", user.replace("<image>", "")).strip()
    parse = _parse_labelled_options if "\nA. " in text else _parse_unlabelled_options
    return Question(question_id, *parse(text, assistant.strip()), image=image, has_image=True)


def _parse_labelled_options(text: str, response: str) -> tuple[str, list[str], int | None]:
    """Return the question, options and answer index for lines such as "A. leaf" and a letter."""
    start = text.rindex("\nA. ")
    parts = re.split(r"\n([A-G])\. ", text[start:])
    letter = re.match(r"(?:Answer: *)?([A-G])(?:[.)]|$)", response)
    return text[:start], parts[2::2], find_label_index(letter and letter[1], parts[1::2])


def _parse_unlabelled_options(text: str, response: str) -> tuple[str, list[str], int | None]:
    """Return the question, options and answer index for one option per line and its text.

    The first option may directly follow the question mark.
    """
    lines = [line.strip() for line in text.split("\n")]
    merged = (
        re.fullmatch(r"(.*\?)(.+)", lines[0]) if len(lines) == _UNLABELLED_OPTION_COUNT else None
    )
    if merged:
        lines[:1] = [part.strip() for part in merged.groups()]
    if len(lines) <= _UNLABELLED_OPTION_COUNT:
        return text, [], None
    options = lines[-_UNLABELLED_OPTION_COUNT:]
    answer = options.index(response) if response in options else None
    return "\n".join(lines[:-_UNLABELLED_OPTION_COUNT]), options, answer
