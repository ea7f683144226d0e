"""One relation that a book states, and a diagram of such relations."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from scigram.scene_graphs.spec import DiagramSpec

RelationKind = Literal[
    "kind_of",  # `source` is a kind or an example of `target`
    "part_of",
    "includes",  # `target` is a part or a kind of `source`: the book does not say which
    "followed_by",
    "flows_to",  # `predicate` is what flows
    "becomes",
    "causes",
    "acts_on",  # by any other verb, which is the `predicate`
    "above",
    "surrounds",
    "quantity",  # `source` is `value` of `target`, in the unit `predicate`
    "date",  # `source` belongs to the year `value`
    "cell",  # row `source` has `text` in column `target`, under the corner header `predicate`
]


@dataclass(frozen=True)
class Relation:
    relation_id: int
    topic_id: int
    kind: RelationKind
    source: str
    predicate: str  # the label of an arrow from `source` to `target`
    target: str
    value: float | None = None
    text: str = ""
    sentence: str = ""  # that supports it; for a cell, its table's title


class BookSpec(NamedTuple):
    spec: DiagramSpec
    relation_ids: list[int]
