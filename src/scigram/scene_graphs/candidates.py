"""The sampler's candidates: the questions on one image, and their matches on a counterfactual."""

from collections.abc import Iterable
from random import Random
from typing import NamedTuple

from scigram.core.errors import UserError
from scigram.scene_graphs.generators import Question, QuestionGenerator
from scigram.scene_graphs.graph import SceneGraph

Candidate = tuple[Question, ...]  # on one image, or on an original and its counterfactual


class Scene(NamedTuple):
    scene_id: str
    sha256: str
    content: str  # book, practice or figure
    graph: SceneGraph  # the result of `prepare_graph`

    def run_generator(self, task: str, generator: QuestionGenerator, seed: str) -> list[Question]:
        """Return the questions of `generator`. Raise UserError if it violates the interface."""
        questions = {}
        for question in generator(self.graph, Random(seed)):
            if not isinstance(question, Question):
                raise UserError(
                    f"The question generator `{task}` yielded a {type(question).__name__}. "
                    "Yield instances of scigram.scene_graphs.generators.Question."
                )
            key = question.variant, question.subject
            if key in questions:
                raise UserError(
                    f"The question generator `{task}` yielded two questions with the subject "
                    f"{question.subject!r} for image {self.sha256}. Give each its own `subject`."
                )
            questions[key] = question
        return list(questions.values())


def match_questions(originals: Iterable[Question], edited: Iterable[Question]) -> list[Candidate]:
    """Return the pairs with one variant and subject in which each answer is wrong for the other."""
    by_subject = {(question.variant, question.subject): question for question in edited}
    pairs: list[Candidate] = []
    for original in originals:
        other = by_subject.get((original.variant, original.subject))
        if other and _is_wrong(other.answer, original) and _is_wrong(original.answer, other):
            pairs.append((original, other))
    return pairs


def _is_wrong(answer: str, question: Question) -> bool:
    return answer in question.distractors if question.distractors else answer != question.answer
