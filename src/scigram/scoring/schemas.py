import pandas as pd
import pandera.pandas as pa


class Predictions(pa.DataFrameModel):
    benchmark: str
    model: str
    condition: str
    method: str | None  # tables of earlier releases lack it
    question_id: str
    predicted: pd.Int64Dtype = pa.Field(nullable=True, coerce=True)  # null: no option was named
    answer: int


class Scores(pa.DataFrameModel):
    benchmark: str
    model: str
    condition: str
    method: str | None  # tables of earlier releases lack it
    category: str
    n: int = pa.Field(gt=0)
    accuracy: float = pa.Field(ge=0, le=100)
    low: float = pa.Field(ge=0, le=100)
    high: float = pa.Field(ge=0, le=100)


class Differences(pa.DataFrameModel):
    benchmark: str
    model: str
    condition: str
    method: str | None  # tables of earlier releases lack it
    category: str
    n: int = pa.Field(gt=0)
    difference: float = pa.Field(ge=-100, le=100)
    low: float = pa.Field(ge=-100, le=100)
    high: float = pa.Field(ge=-100, le=100)
    p_value: float = pa.Field(ge=0, le=1)

    class Config:
        coerce = True  # with one model the table is empty, and has no types of its own


class Comparisons(Differences):
    baseline: str
    p_adjusted: float = pa.Field(ge=0, le=1)
