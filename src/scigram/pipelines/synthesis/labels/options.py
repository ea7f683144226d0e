"""The options of label questions."""

from typing import Self

from pydantic import Field, model_validator

from scigram.core.options import Options


class RelatedLabels(Options):
    """A subject's labels that could both be correct answers to one question."""

    synonyms: list[list[str]] = Field(default_factory=list)
    parts: dict[str, list[str]] = Field(default_factory=dict)  # by the label of the whole


class LabelOptions(Options):
    enabled: bool
    pictures_per_diagram: int = Field(gt=0)
    pictures_per_label: int = Field(2, gt=0)  # there are two question directions
    questions_per_picture: int = Field(gt=0)
    min_hidden: int = Field(ge=2)
    max_hidden: int = Field(le=7)
    max_width_ratio: float = Field(ge=1)
    seed: int

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.min_hidden > self.max_hidden:
            raise ValueError("min_hidden must not exceed max_hidden")
        return self
