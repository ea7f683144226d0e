"""The review criteria. They and the lengths of their scales are the paper's."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Criterion(NamedTuple):
    kind: str
    name: str
    question: str  # `{level}` is filled in
    answers: tuple[str, ...]  # words, since spreadsheets convert numbers and dates

    def format_question(self, level: str) -> Criterion:
        return self._replace(question=self.question.format(level=level))


YES_NO = ("yes", "no")
DIFFICULTY = ("very easy", "easy", "hard", "very hard")
DEGREE = ("not at all", "slightly", "mostly", "fully")
AMOUNT = ("nothing", "a little", "a lot")

_CRITERIA_BY_KIND: dict[str, list[tuple[str, str, tuple[str, ...]]]] = {
    "diagram": [
        ("is_diagram", "Is this picture a diagram?", YES_NO),
        ("diagram_level", "Does it suit {level} students?", YES_NO),
        ("hard_to_interpret", "How hard is it to interpret what it shows?", DIFFICULTY),
        ("hard_to_read", "How hard is it to read its text and details?", DIFFICULTY),
    ],
    "caption": [
        ("coherent", "Is the caption coherent?", DEGREE),
        ("covers_everything", "Does it cover everything that the diagram shows?", DEGREE),
        ("invents", "How much does it invent that the diagram does not show?", AMOUNT),
        ("caption_level", "Does its language suit {level} students?", DEGREE),
        ("helps_to_interpret", "Does it help to interpret the diagram?", DEGREE),
    ],
    "question": [
        ("grounded", "Is the question grounded in the diagram?", YES_NO),
        ("answerable_without", "Can it be answered without the diagram?", YES_NO),
        ("question_level", "Does it suit {level} students?", YES_NO),
        ("unambiguous", "Is it unambiguous?", YES_NO),
        ("useful_distractors", "Are the wrong options useful distractors?", YES_NO),
        ("distinct_options", "Are the options distinct from each other?", YES_NO),
        ("key_correct", "Is the option marked as the key correct?", YES_NO),
    ],
}
CRITERIA = {
    row[0]: Criterion(kind, *row) for kind, rows in _CRITERIA_BY_KIND.items() for row in rows
}
OPTION_CRITERIA = ["useful_distractors", "distinct_options"]  # not asked of a free-form question


def is_applicable(criterion: Criterion, item: Mapping[str, Any]) -> bool:
    """Return True if `item` is rated on `criterion`. A free-form answer is its only option."""
    is_free_form = len(item["options"]) == 1
    return criterion.kind == item["kind"] and not (
        is_free_form and criterion.name in OPTION_CRITERIA
    )


def build_questionnaire(level: str) -> list[Criterion]:
    """Return every criterion, with `level` filled into its question."""
    return [criterion.format_question(level) for criterion in CRITERIA.values()]
