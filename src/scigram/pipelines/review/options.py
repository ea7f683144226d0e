"""The options of the review pipeline."""

from typing import Literal

from pydantic import Field

from scigram.core.options import Options

QuestionKind = Literal["scene_graph", "exercise", "generated", "label", "computed"]


class SampleOptions(Options):
    diagrams: int = Field(ge=0)
    captions: int = Field(ge=0)
    questions: int = Field(ge=0)
    question_kinds: list[QuestionKind] = Field(min_length=1)
    seed: int
