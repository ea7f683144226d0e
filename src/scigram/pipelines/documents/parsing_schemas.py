import pandera.pandas as pa


class PaperFiles(pa.DataFrameModel):
    source: str = pa.Field(unique=True)
    title: str = pa.Field(nullable=True)
    pages: int = pa.Field(ge=0)
    rejected: str = pa.Field(nullable=True)
    problem: str = pa.Field(nullable=True)


class PaperElements(pa.DataFrameModel):
    source: str
    position: int = pa.Field(ge=0)
    page: int = pa.Field(ge=1)
    kind: str = pa.Field(isin=["text", "figure", "table"])
    number: str = pa.Field(nullable=True)
    section: str
    text: str
    content: str = pa.Field(nullable=True)
    sha256: str = pa.Field(nullable=True)
