import pandera.pandas as pa

from scigram.exports.release import ROUTES


class Table(pa.DataFrameModel):
    source: str
    rejected: str = pa.Field(nullable=True)

    class Config:
        coerce = True  # a table may be empty, and then has no inferred dtypes


class Studies(Table):
    source: str = pa.Field(unique=True)
    split: str = pa.Field(isin=["train", "test"], nullable=True)


class Claims(Table):
    claim_id: str = pa.Field(unique=True)
    claim: str
    quote: str
    route: str = pa.Field(isin=ROUTES, nullable=True)
    visual: str = pa.Field(nullable=True)


class Samples(Table):
    claim_id: str = pa.Field(unique=True)
    split: str = pa.Field(isin=["train", "test"])
    route: str = pa.Field(isin=ROUTES)
    question: str
    where_to_look: str
    reasoning: str
    answer: str
    truncated: bool
    tokens: int = pa.Field(gt=0)
