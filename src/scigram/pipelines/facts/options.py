"""The `facts` block of the parameters. parameters_facts.yml documents each key."""

from typing import Literal

from pydantic import Field

from scigram.core.options import Options, Sampling


class PlanningOptions(Options):
    strategy: Literal["budget", "exhaustive"]
    requests_per_topic: int = Field(gt=0)
    max_requests: int = Field(gt=0)
    max_terms: int = Field(gt=0)
    max_sentence_words: int = Field(gt=0)
    context_sentences: int = Field(ge=0)


class WritingOptions(Options):
    facts_per_request: int = Field(gt=0)
    words: int = Field(gt=0)
    show_passage: bool
    constrain: bool
    sampling: Sampling


class FilterOptions(Options):
    min_words: int = Field(gt=0)
    max_words: int = Field(gt=0)
    min_terms: int = Field(ge=0)


class CheckingOptions(Options):
    enabled: bool


class SelectionOptions(Options):
    min_support: float = Field(ge=0, le=1)
    near_repeats: bool
