import pandera.pandas as pa


class TunedModels(pa.DataFrameModel):
    stage: str
    folder: str
    instructions: int = pa.Field(gt=0)  # those trained on
    too_long: int | None
    no_reply: int | None


class TrainingLog(pa.DataFrameModel):
    stage: str
    step: int
    loss: float
    learning_rate: float
