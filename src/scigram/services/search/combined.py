"""Several sources behind one catalog entry."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
from pydantic import (
    ImportString,
    SerializeAsAny,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from scigram.core.errors import UserError, format_validation_error
from scigram.services.search.source import Source

_EXAMPLE = "`- service: scigram.services.search.commons.Commons`"


class SearchSources(Source):
    """Each item of `sources` has a `service` and that service's settings."""

    sources: list[SerializeAsAny[Source]] = []  # noqa: RUF012

    @field_validator("sources", mode="before")
    @classmethod
    def _build_sources(cls, entries: Any, info: ValidationInfo) -> list[Source]:
        if not isinstance(entries or [], list):
            raise UserError(f"The catalog's `sources` must be a list of items such as {_EXAMPLE}.")
        return [_build_source(entry, info.data.get("data_root")) for entry in entries or []]

    @property
    def enabled(self) -> bool:
        return bool(self.sources)

    def identity(self) -> dict[str, Any]:
        return {"sources": [source.identity() for source in self.sources]}

    def fetch_tables(self, queries: Sequence[str], limit: int) -> Iterator[pa.Table]:
        for source in self.sources:
            yield from source.fetch_tables(queries, limit)

    def release(self) -> None:
        for source in self.sources:
            source.release()


def _build_source(entry: Any, data_root: Path | None) -> Source:
    settings = {"data_root": data_root, **entry} if isinstance(entry, dict) else {}
    name = settings.pop("service", None)
    try:
        source_class = TypeAdapter(ImportString[type[Source]]).validate_python(name)
    except ValidationError as error:
        raise UserError(
            f"An item of the catalog's `sources` names no source: {name or entry!r}. "
            f"Write it like {_EXAMPLE}."
        ) from error
    try:
        return source_class(**settings)
    except ValidationError as error:
        problems = format_validation_error(error, source_class)
        raise UserError(f"Fix the source {name} in the catalog: {problems}") from error
