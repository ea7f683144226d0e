"""One relation before its gates: a row of `relation_drafts` or of `proposed_relations`."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from scigram.core.tables import build_table


class Draft(NamedTuple):
    kind: str
    source: str
    predicate: str
    target: str
    value: float | None = None
    rejected: str | None = None
    text: str = ""
    topic_id: int = 0
    sentence: str = ""
    origin: str = "sentence"
    statement: str = ""  # to check against `sentence`; if empty, the one of its `kind`


def build_drafts_table(drafts: Iterable[Draft]) -> pd.DataFrame:
    """Return a table with a row for each of `drafts`."""
    types = dict.fromkeys(Draft._fields, "str") | {"topic_id": "int64", "value": "float64"}
    return build_table(drafts, types)
