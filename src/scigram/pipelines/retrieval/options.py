"""The blocks of conf/base/parameters_retrieval.yml."""

from typing import Any, Literal

from pydantic import Field, field_validator

from scigram.core.options import Options


class QueryOptions(Options):
    mode: Literal["grouped", "per_fact"]
    facts_per_query: int = Field(gt=0)
    terms_per_query: int = Field(gt=0)
    suffix: str
    results: int = Field(gt=0)


class DownloadOptions(Options):
    licenses: Literal["reusable", "any"] | list[str] | None  # None is "reusable"

    @field_validator("licenses", mode="before")
    @classmethod
    def _check_keyword(cls, value: Any) -> Any:
        """Return `value`. Pydantic's own error would have one message for each union member."""
        if isinstance(value, str) and value not in ("reusable", "any"):
            raise ValueError("expected `reusable`, `any` or a list such as [cc0, cc-by]")
        return value


class DuplicateOptions(Options):
    max_bits: int = Field(ge=0, le=64)


class DecontaminationOptions(Options):
    enabled: bool


class KindOptions(Options):
    keep: list[str] = Field(min_length=1)
    min_probability: float = Field(ge=0, le=1)
    use_text: bool = True


class LinkOptions(Options):
    images_per_fact: int = Field(gt=0)
    look_weight: float = Field(ge=0, le=1)
    topic_bonus: float = Field(ge=0, le=1)


class SupportOptions(Options):
    min_relevance: float = Field(ge=0, le=1)
    min_facts: int = Field(ge=0)
    max_fact_similarity: float = Field(gt=0, le=1)


class RetrievalOptions(Options):
    queries: QueryOptions
    download: DownloadOptions
    duplicates: DuplicateOptions
    decontamination: DecontaminationOptions
    kinds: KindOptions
    links: LinkOptions
    support: SupportOptions
