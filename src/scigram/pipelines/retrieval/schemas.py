"""The schemas of the tables that other stages and users read."""

from typing import Any

import pandas as pd
import pandera.pandas as pa


class Images(pa.DataFrameModel):
    url: str
    origin: str = pa.Field(isin=["curriculum", "collection", "list", "search"])
    page: str = pa.Field(nullable=True)
    license: str = pa.Field(nullable=True)
    author: str = pa.Field(nullable=True)
    sha256: str = pa.Field(nullable=True)
    kind: str = pa.Field(nullable=True)
    kind_probability: float = pa.Field(nullable=True)
    contaminated: bool
    facts: int = pa.Field(ge=0)
    rejected: str = pa.Field(nullable=True)


class Diagrams(pa.DataFrameModel):
    sha256: str = pa.Field(unique=True)
    url: str
    page: str = pa.Field(nullable=True)
    license: str = pa.Field(nullable=True)
    author: str = pa.Field(nullable=True)
    topic_id: pd.Int64Dtype = pa.Field(nullable=True)
    caption: str
    alt: str
    width: int = pa.Field(gt=0)
    height: int = pa.Field(gt=0)


class Links(pa.DataFrameModel):
    sha256: Any  # categorical, as 27 million strings take 2 GB; tables of 0.2.0 hold strings
    fact_id: int
    relevance: pa.Float32 = pa.Field(ge=0, le=1)
