"""Score terms. The scores determine how the request budget for facts is allocated."""

import numpy as np
import pandas as pd

from scigram.pipelines.terminology.filters import reject_outliers
from scigram.pipelines.terminology.options import CentroidOptions, ScoreWeights
from scigram.pipelines.terminology.phrases import Cues

MAX_WEIRDNESS = 10_000  # higher values, including infinity, are clipped to this


def rank_terms(
    measured: pd.DataFrame, centroid: CentroidOptions, weights: ScoreWeights
) -> pd.DataFrame:
    """Return the terms, with outliers rejected, sorted by `score` within each topic.

    The score is from 0 to 1, on one scale for all topics, plus 1 for a key term.
    """
    features = build_features(measured)
    log_odds = features @ pd.Series(weights.model_dump())[features.columns]
    score = 1 / (1 + np.exp(-log_odds)) + measured["key"]
    terms = reject_outliers(measured, centroid).assign(score=score)
    terms = terms.sort_values(["topic_id", "score"], ascending=[True, False], ignore_index=True)
    return terms[["topic_id", "term", "count", "weirdness", "distance", "key", "score", "rejected"]]


def build_features(candidates: pd.DataFrame) -> pd.DataFrame:
    """Return a feature column for each field of ScoreWeights."""
    return pd.DataFrame(
        {
            "bias": 1.0,
            "topic_count": np.log(candidates["count"]),
            "lesson_count": np.log(candidates["lesson_count"]),
            "lesson_share": np.log(candidates["lesson_share"]),
            "weirdness": np.log(candidates["weirdness"].clip(1, MAX_WEIRDNESS)),
            "capitalised": candidates["term"].str.match("[A-Z]").astype(float),
        }
    ).join(candidates[[*Cues._fields, "titled", "introduced"]].astype(float))
