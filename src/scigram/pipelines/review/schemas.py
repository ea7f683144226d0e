import pandera.pandas as pa

PEOPLE = "people"
MODEL = "model-labelled"


class Sample(pa.DataFrameModel):
    sample: str
    item: str = pa.Field(unique=True)
    kind: str = pa.Field(isin=["diagram", "caption", "question"])
    image: str
    text: str
    options: object
    answer: int


class Ratings(pa.DataFrameModel):
    sample: str
    rater: str
    labelled_by: str = pa.Field(isin=[PEOPLE, MODEL])
    item: str
    criterion: str
    answer: str = pa.Field(nullable=True)
    rejected: str = pa.Field(nullable=True)
