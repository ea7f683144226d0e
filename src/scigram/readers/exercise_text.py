"""Convert the blocks of a problem and its solution to a question with a short answer."""

import re

from scigram.readers.blocks import Block, Exercise, Figure, Paragraph
from scigram.readers.option_labels import LETTERS, has_certain_labels, parse_label, split_label
from scigram.readers.prose import OPTION, SENTENCE_BOUNDARY

MAX_QUESTION_WORDS, MAX_ANSWER_WORDS = 80, 25

# The text of a link that only identifies the figure, before the first word of a sentence.
_LEADING_REFERENCE = re.compile(r"^(?:The figure|Figure \d[\d.]*) (?=[A-Z])")
_MARKS = re.compile(r" ?\[[^][]*\bmarks?\b[^][]*\]", re.I)
_EXPLANATION_REQUEST = re.compile(
    r"(?<=[?.]) (?:Why(?: do you \w+ so| or why not)?\?"
    r"|(?:Explain|Give (?:a )?reasons?)\b[^?.]*\.?)$"
)
_NEEDS_CONTEXT = re.compile(
    r"\b(?:previous|you have just|did you|do you (?:remember|observe)|your (?!answer)\w+)\b"
    r"|the table\b|what does that\b|^(?:draw|label|complete|use the template)\b",
    re.I,
)
_NOT_AN_ANSWER = re.compile(
    r"\b(?:learners?|students?|answers? (?:may|will) vary|accept)\b|:$", re.I
)


def build_exercise(problem: list[Block], solution: list[Block]) -> Exercise | None:
    """Return the exercise, or None unless `solution` is one of its options or a short answer."""
    paragraphs = [block for block in problem if isinstance(block, Paragraph)]
    answers = [_clean_text(block.text) for block in solution if isinstance(block, Paragraph)]
    if not paragraphs or not answers or any(isinstance(block, Figure) for block in solution):
        return None
    stem, options = _split_options(paragraphs)
    if len(stem.split()) > MAX_QUESTION_WORDS or _NEEDS_CONTEXT.search(stem):
        return None
    if options:
        index = _find_option_index(options, answers[0])
        return None if index is None else Exercise(stem, options[index], tuple(options))
    return _build_free_form_exercise(stem, answers)


def _clean_text(text: str) -> str:
    return _MARKS.sub("", _LEADING_REFERENCE.sub("", text)).strip()


def _split_options(paragraphs: list[Paragraph]) -> tuple[str, list[str]]:
    """Return the text before the options, and the options without their labels."""
    is_option = [
        paragraph.depth > paragraphs[0].depth or bool(OPTION.match(paragraph.text))
        for paragraph in paragraphs[1:]
    ]
    start = is_option.index(True) + 1 if any(is_option) else len(paragraphs)
    options = [paragraph.text for paragraph in paragraphs[start:]]
    if has_certain_labels(options):
        options = [split_label(option)[1] for option in options]
    return " ".join(_clean_text(paragraph.text) for paragraph in paragraphs[:start]), options


def _find_option_index(options: list[str], answer: str) -> int | None:
    """Return the index of the option that `answer` quotes, or else names by its letter."""
    if not 2 <= len(set(options)) == len(options) <= len(LETTERS):
        return None
    texts = [option.casefold().rstrip(".") for option in options]
    if answer.casefold().rstrip(".") in texts:
        return texts.index(answer.casefold().rstrip("."))
    label = parse_label(answer) or split_label(answer)[0]
    return LETTERS.index(label) if label in list(LETTERS[: len(options)]) else None


def _build_free_form_exercise(stem: str, answers: list[str]) -> Exercise | None:
    """Return the exercise with its answer, or None if that is long or only a teacher's note."""
    answer = " ".join(text for text in answers if not text.startswith("Note:"))
    first_sentence = SENTENCE_BOUNDARY.split(answer)[0]
    short_stem = _EXPLANATION_REQUEST.sub("", stem)
    if short_stem != stem and short_stem.count("?") == 1:  # the other sentences are the reason
        stem, answer = short_stem, first_sentence
    is_question = "?" in stem or "__" in stem
    is_short = 0 < len(answer.split()) <= MAX_ANSWER_WORDS
    is_usable = is_question and is_short and not _NOT_AN_ANSWER.search(answer)
    return Exercise(stem, answer) if is_usable else None
