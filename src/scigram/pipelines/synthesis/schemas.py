"""The schemas of the synthesis pipeline's tables."""

from typing import get_args

import pandas as pd
import pandera.pandas as pa

from scigram.scene_graphs.generators import AnswerType


class Captions(pa.DataFrameModel):
    sha256: str
    caption: str
    support: float = pa.Field(nullable=True)
    rejected: str = pa.Field(nullable=True)


class SceneGraphs(pa.DataFrameModel):
    scene_id: str = pa.Field(unique=True)
    sha256: str = pa.Field(nullable=True)
    origin: str = pa.Field(isin=["synthetic", "parsed"])
    diagram_type: str = pa.Field(nullable=True)
    topic_id: pd.Int64Dtype = pa.Field(nullable=True)
    content: str = pa.Field(isin=["book", "practice", "figure"])
    counterfactual_of: str = pa.Field(nullable=True)
    group: str = pa.Field(nullable=True)
    held_out: bool
    spec_id: str = pa.Field(nullable=True)
    graph: str = pa.Field(nullable=True)
    rejected: str = pa.Field(nullable=True)


class Questions(pa.DataFrameModel):
    question_id: str = pa.Field(unique=True)
    sha256: str
    image: str = pa.Field(nullable=True)
    kind: str = pa.Field(isin=["generated", "label", "computed", "scene_graph", "exercise"])
    question: str
    options: object
    answer: int
    # Tables of earlier releases lack these columns.
    task: str | None = pa.Field(nullable=True)
    answer_type: str | None = pa.Field(isin=get_args(AnswerType))
    answer_text: str | None = pa.Field(nullable=True)
    rejected: str = pa.Field(nullable=True)


class Instructions(pa.DataFrameModel):
    instruction_id: str = pa.Field(unique=True)
    subset: str = pa.Field(isin=["align", "vit", "m3"])
    split: str = pa.Field(isin=["train", "test"])
    image: str = pa.Field(nullable=True)
    prompt: str
    reply: str
    # Tables of earlier releases lack these columns.
    task: str | None
    group: str | None = pa.Field(nullable=True)
    origin: str | None = pa.Field(nullable=True, isin=["synthetic", "parsed"])
