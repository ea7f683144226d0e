"""The options of the synthesis pipeline."""

from typing import Annotated, Any

from pydantic import Field, model_validator

from scigram.core.errors import UserError
from scigram.core.options import Options, Sampling

HeldOutFraction = Annotated[float, Field(ge=0, lt=1)]


class HintOptions(Options):
    max_diagrams: int | None = Field(gt=0)
    labels: bool
    book_text: bool
    facts: int = Field(ge=0)
    sentences: int = Field(ge=0)


class BookCaptionOptions(Options):
    enabled: bool
    max_words: int = Field(gt=0)


class CaptionOptions(Options):
    per_diagram: int = Field(ge=0)
    max_sentences: int | None = Field(gt=1)
    sampling: Sampling


class CaptionGateOptions(Options):
    min_words: int = Field(ge=0)
    min_support: float | None = Field(ge=0, le=1)


class QuestionOptions(Options):
    per_diagram: int = Field(ge=0)
    sampling: Sampling

    @model_validator(mode="before")
    @classmethod
    def _explain_removed_keys(cls, values: Any) -> Any:
        """Return `values`, or raise UserError for a key of the removed `grounded` style."""
        for key in ("style", "match_captions", "attempts"):
            if isinstance(values, dict) and key in values:
                raise UserError(
                    f"`synthesis.questions.{key}` was removed: scene graphs replace the `grounded` "
                    "style. Delete it. For the `free` style, set `synthesis.questions.per_diagram` "
                    "above 0."
                )
        return values


class CheckOptions(Options):
    key: bool
    blind: bool
    calibration_questions: int = Field(60, ge=0)


class QuestionGateOptions(Options):
    distinct_options: bool
    min_key_lead: float = Field(ge=0, le=1)
    max_blind_share: float = Field(ge=0, le=1)
    max_masked_fraction: float = Field(0.2, ge=0, le=1)
