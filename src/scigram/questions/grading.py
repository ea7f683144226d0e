"""The scorer of responses to questions of every `answer_type`."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from scigram.images.bounding_box import BoundingBox
from scigram.questions.answers import get_answer_type
from scigram.questions.parsing import MAX_SENTENCE_WORDS, extract_answers, parse_answer
from scigram.questions.text_matching import list_numbers, matches_text, split_words
from scigram.questions.vocabulary import build_pattern

RELATIVE_TOLERANCE = 0.05  # of a value that is read from a chart
MIN_IOU = 0.5
YEARS = range(1800, 2101)

_COUNT_PHRASE = re.compile(rf"\b{build_pattern('count_phrases')}\b", re.I)
_YEAR_PHRASE = re.compile(rf"\b{build_pattern('year_phrases')}\b", re.I)
_ZERO_PHRASE = re.compile(rf"\b{build_pattern('zero_phrases')}\b", re.I)
_REFUSAL = re.compile(build_pattern("refusals"), re.I)


def is_correct_response(
    question: Mapping[str, Any], response: str, is_lettered: bool = True
) -> bool:
    """Return True if `response` answers `question`, which is a row of a table of questions.

    `is_lettered` is False if the prompt listed the options without letters.
    """
    answer_type = get_answer_type(question)
    if answer_type == "choice":
        options = list(question["options"])
        index = parse_answer(response, options, is_lettered)
        return is_correct_option(index, options, question["answer"])
    answers = set(extract_answers(response))
    if len(answers) > 1:
        return False
    answer, expected = answers.pop(), question["answer_text"]
    if answer_type == "bbox":
        box, expected_box = parse_box(answer), parse_box(expected)
        return bool(box and expected_box and _compute_iou(box, expected_box) >= MIN_IOU)
    if answer_type == "number":
        return _matches_number(answer, question)
    if answer_type == "unanswerable" and _REFUSAL.search(answer):
        return True
    # A list may span lines, so the whole response is tried too.
    return any(matches_text(text, expected, question["question"]) for text in (answer, response))


def is_correct_option(index: int | None, options: Sequence[str], answer: int) -> bool:
    """Return True if `index` is `answer`, or an option with the same text.

    Empty options are placeholders in a benchmark that has answers but no question text.
    """
    if index is None:
        return False
    return index == answer or options[index] == options[answer] != ""


def parse_box(text: str) -> BoundingBox | None:
    """Return the box of the four numbers in `text`, or None if they are not a box."""
    sides = [float(side) for side in re.findall(r"\d+(?:\.\d+)?", text)]
    if len(sides) != 4:
        return None
    scale = 100 if max(sides) <= 1 and "." in text.strip(" .") else 1  # fractions of the image
    box = BoundingBox(*(scale * side for side in sides))
    return box if box.width > 0 and box.height > 0 else None


def _compute_iou(first: BoundingBox, second: BoundingBox) -> float:
    width = min(first.right, second.right) - max(first.left, second.left)
    height = min(first.bottom, second.bottom) - max(first.top, second.top)
    overlap = max(width, 0) * max(height, 0)
    return overlap / (first.width * first.height + second.width * second.height - overlap)


def _matches_number(answer: str, question: Mapping[str, Any]) -> bool:
    """Return True if `answer` has one number, besides the question's, and it is the expected."""
    expected_numbers, numbers = list_numbers(question["answer_text"]), set(list_numbers(answer))
    if len(expected_numbers) != 1:
        return matches_text(answer, question["answer_text"], question["question"])
    if not numbers and _ZERO_PHRASE.search(answer):
        numbers = {0}
    numbers = numbers - set(list_numbers(question["question"])) or numbers
    if len(numbers) != 1 or len(answer.split()) > MAX_SENTENCE_WORDS:
        return False
    expected = expected_numbers[0]
    tolerance = 0 if _is_exact_number(expected, question) else RELATIVE_TOLERANCE
    return abs(numbers.pop() - expected) <= (tolerance + 1e-9) * abs(expected)


def _is_exact_number(expected: float, question: Mapping[str, Any]) -> bool:
    """Return True for a count or a year. The task's name decides, or else the question's words."""
    text = question["answer_text"]
    if not re.fullmatch(r"\d[\d,]*", text):
        return False
    task = str(question.get("task") or question.get("category")).lower()
    if "count" in split_words(task.replace("_", " ")):
        return True
    if "value" in task:
        return False
    is_year = len(text) == 4 and (expected in YEARS or _YEAR_PHRASE.search(question["question"]))
    return bool(is_year or _COUNT_PHRASE.search(question["question"]))
