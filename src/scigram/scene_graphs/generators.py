"""The interface of question generators: functions that compute questions from a scene graph.

A generator is one function in one file, named in the global `question_generators`. It yields all
the questions of its task that the graph determines, and the sampler selects among them.
"""

from collections.abc import Callable, Iterable
from math import isfinite
from random import Random
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from scigram.scene_graphs.graph import SceneGraph

AnswerType = Literal["choice", "text", "number", "bbox", "unanswerable"]
NonEmptyText = Annotated[str, Field(min_length=1)]


class Question(BaseModel):
    """The output of a generator.

    A `choice` question is always asked with options. A question of another `answer_type` is asked
    free-form, or with options if it has `distractors`. The first distractors are preferred.

    `variant` and `subject` identify the question among those of its task, in any phrasing. They
    give its id, and match it with the same question on a counterfactual image. Each variant of a
    task is sampled equally often, and so is each distinct answer of a variant.
    """

    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True
    )

    text: NonEmptyText
    answer: NonEmptyText
    answer_type: AnswerType = "choice"
    distractors: tuple[NonEmptyText, ...] = ()
    variant: str = ""
    subject: str = ""
    explanation: str = ""
    is_factual: bool = False  # True if the book's facts may answer it without the image

    @model_validator(mode="after")
    def _check_answer(self) -> Self:
        if self.answer_type == "choice" and not self.distractors:
            raise ValueError("`distractors` must be given if `answer_type` is choice")
        if len({self.answer, *self.distractors}) <= len(self.distractors):
            raise ValueError("`answer` and `distractors` must be distinct")
        if self.answer_type == "number" and not isfinite(float(self.answer)):
            raise ValueError("`answer` must be a finite number")
        return self


QuestionGenerator = Callable[[SceneGraph, Random], Iterable[Question]]
