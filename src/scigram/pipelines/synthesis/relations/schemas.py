"""The table schemas of relations and of diagram specs."""

import pandera.pandas as pa


class RelationDrafts(pa.DataFrameModel):
    topic_id: int
    kind: str
    source: str
    predicate: str
    target: str
    value: float = pa.Field(nullable=True)
    text: str
    sentence: str
    statement: str
    origin: str = pa.Field(isin=["sentence", "fact", "table", "teacher"])
    rejected: str = pa.Field(nullable=True)


class Relations(RelationDrafts):
    relation_id: int = pa.Field(unique=True)
    entailment: float = pa.Field(ge=0, le=1, nullable=True)


class DiagramSpecs(pa.DataFrameModel):
    spec_id: str = pa.Field(unique=True)
    topic_id: int
    diagram_type: str
    content: str = pa.Field(isin=["book", "practice"])
    spec: str
    seed: int = pa.Field(ge=0)
    held_out: bool
    relation_ids: object
