from typing import Literal

from pydantic import Field

from scigram.core.options import Options, Sampling

Style = Literal["grounded", "free"]


class StudyOptions(Options):
    min_probability: float = Field(ge=0, le=1)
    held_out_share: float = Field(ge=0, lt=1)
    seed: int


class UnitOptions(Options):
    per_paper: int | None = Field(gt=0)
    min_words: int = Field(ge=0)
    max_words: int = Field(gt=0)


class ClaimOptions(Options):
    per_unit: int = Field(gt=0)
    sampling: Sampling


class ClaimGateOptions(Options):
    min_support: float = Field(ge=0, le=1)


class RoutingOptions(Options):
    max_contradiction: float = Field(ge=0, le=1)


class ReasoningOptions(Options):
    sampling: Sampling


class QuestionGateOptions(Options):
    min_support: float = Field(ge=0, le=1)


class ContextOptions(Options):
    max_tokens: int | None = Field(gt=0)
    reply_tokens: int = Field(gt=0)


class AnsweringOptions(Options):
    models: list[str] = Field(min_length=1)
    max_line_characters: int = Field(gt=0)
    max_questions: int | None = Field(gt=0)


class JudgingOptions(Options):
    second_judge: bool
