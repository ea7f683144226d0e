"""The limit on the fraction of masked-label questions."""

import math

import pandas as pd

from scigram.gates import kept, reject
from scigram.pipelines.synthesis.scenes.parsed import SCENE_ID_PREFIX


def limit_masked_labels(
    label_questions: pd.DataFrame, computed_questions: pd.DataFrame | None, max_fraction: float
) -> pd.DataFrame:
    """Return `label_questions`, less than `max_fraction` of those on real figures being kept.

    The figures that have the most lose theirs first. Without parsed figures, all are kept.
    """
    if computed_questions is None or max_fraction == 1 or label_questions.empty:
        return label_questions
    other_count = kept(computed_questions)["scene_id"].str.startswith(SCENE_ID_PREFIX).sum()
    if not other_count:
        return label_questions
    max_count = max(math.ceil(round(other_count * max_fraction / (1 - max_fraction), 6)) - 1, 0)
    ranks = kept(label_questions).groupby("sha256").cumcount().sort_values(kind="stable")
    is_excess = label_questions.index.isin(ranks.index[max_count:])
    return reject(label_questions, {"task_limit": is_excess})
