"""The options of relations and of synthetic diagrams."""

from typing import Self

from pydantic import Field, NonNegativeFloat, model_validator

from scigram.core.errors import suggest_name
from scigram.core.options import Options, Sampling
from scigram.scene_graphs.content.practice import FIELD_GENERATORS


class ProposalOptions(Options):
    enabled: bool
    max_relations: int = Field(gt=0)
    max_words: int = Field(gt=0)
    sampling: Sampling


class RelationOptions(Options):
    use_facts: bool
    min_entailment: float | None = Field(ge=0, le=1)
    proposals: ProposalOptions


class SyntheticDiagramOptions(Options):
    enabled: bool
    diagrams_per_topic: int = Field(ge=0)
    diagram_count: int | None = Field(ge=0)
    weights: dict[str, NonNegativeFloat]
    counterfactual_fraction: float = Field(ge=0, le=1)
    image_fraction: float = Field(ge=0, le=1)
    max_book_fraction: float = Field(ge=0, le=1)
    held_out_fraction: float = Field(ge=0, lt=1)
    max_held_out_images: int = Field(ge=0)
    seed: int

    @property
    def needs_relations(self) -> bool:
        return bool(self.count_diagrams(1) and self.max_book_fraction)

    def count_diagrams(self, topic_count: int) -> int:
        """Return the number of specs to plan for `topic_count` topics."""
        if not (self.enabled and topic_count and any(self.weights.values())):
            return 0
        if self.diagram_count is None:
            return self.diagrams_per_topic * topic_count
        return self.diagram_count

    @model_validator(mode="after")
    def _check_diagram_types(self) -> Self:
        for name in self.weights:
            if name not in FIELD_GENERATORS:
                suggestion = suggest_name(name, FIELD_GENERATORS)
                raise ValueError(f"`weights` has the unknown diagram type `{name}`. {suggestion}")
        return self
