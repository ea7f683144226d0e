"""The table schemas of the terminology stage."""

from typing import ClassVar

import pandera.pandas as pa


class Topics(pa.DataFrameModel):
    topic_id: int = pa.Field(unique=True)
    lesson: str
    title: str
    subject: str
    text: str
    source: str


class Sentences(pa.DataFrameModel):
    sentence_id: int = pa.Field(unique=True)
    topic_id: int
    text: str
    is_title: bool


class Mentions(pa.DataFrameModel):
    sentence_id: int
    topic_id: int
    term: str
    start: int = pa.Field(ge=0)
    end: int = pa.Field(gt=0)


class Terms(pa.DataFrameModel):
    topic_id: int
    term: str
    count: int = pa.Field(gt=0)
    weirdness: float = pa.Field(ge=0)
    score: float = pa.Field(ge=0)
    rejected: str = pa.Field(nullable=True)

    class Config:
        unique: ClassVar = ["topic_id", "term"]
