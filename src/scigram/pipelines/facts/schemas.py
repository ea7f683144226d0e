"""The table schemas of the facts stage."""

import pandas as pd
import pandera.pandas as pa


class Combinations(pa.DataFrameModel):
    combination_id: int = pa.Field(unique=True)
    topic_id: int
    sentence_id: int
    terms: object
    title: str
    passage: str


class Replies(pa.DataFrameModel):
    combination_id: int = pa.Field(unique=True)
    reply: str
    finished: bool
    tokens: int = pa.Field(ge=0)


class Drafts(pa.DataFrameModel):
    fact_id: int = pa.Field(unique=True)
    combination_id: int
    text: str
    rejected: str = pa.Field(nullable=True)


class Support(pa.DataFrameModel):
    fact_id: int = pa.Field(unique=True)
    support: float = pa.Field(ge=0, le=1)


class Facts(Drafts):
    topic_id: int
    sentence_id: int
    terms: object
    support: float = pa.Field(ge=0, le=1, nullable=True)
    repeat_of: pd.Int64Dtype = pa.Field(nullable=True)
