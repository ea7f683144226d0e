from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from scigram.core.options import Options
from scigram.scoring.conditions import AS_GIVEN, Condition
from scigram.scoring.methods import LETTER, Method


def _split_names(value: Any) -> Any:
    """Return a string such as base+tuned as a list. `--params` reserves the comma."""
    return [name.strip() for name in value.split("+")] if isinstance(value, str) else value


def _deduplicate_names(names: list[str]) -> list[str]:
    return list(dict.fromkeys(names))


def _prepend_as_given(conditions: list[str]) -> list[str]:
    """Return `conditions` with AS_GIVEN first, as it is the baseline of the others."""
    return _deduplicate_names([AS_GIVEN, *conditions])


Names = Annotated[list[str], BeforeValidator(_split_names), AfterValidator(_deduplicate_names)]
Methods = Annotated[
    list[Method],
    Field(min_length=1),
    BeforeValidator(_split_names),
    AfterValidator(_deduplicate_names),
]
Conditions = Annotated[
    list[Condition], BeforeValidator(_split_names), AfterValidator(_prepend_as_given)
]


class AnsweringOptions(Options):
    """The options for answering the test questions."""

    methods: Methods = [LETTER]  # noqa: RUF012
    conditions: Conditions = [AS_GIVEN]  # noqa: RUF012
    max_tokens: int = Field(64, gt=0)  # of a generated response
    limit: int | None = Field(None, gt=0)  # of each benchmark's questions
    seed: int = 0

    @model_validator(mode="before")
    @classmethod
    def _upgrade_method(cls, values: Any) -> Any:
        """Return `values` with the earlier key `method`, if it is set, in place of `methods`."""
        if not isinstance(values, dict) or "method" not in values:
            return values
        others = {key: value for key, value in values.items() if key != "method"}
        return others | {"methods": LETTER if values["method"] == "options" else values["method"]}
