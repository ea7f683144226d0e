"""Inter-rater agreement. `answers` has one row per item and one column per rater, with nulls.

A coefficient is NaN where it is undefined.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd


def compute_raw_agreement(answers: pd.DataFrame) -> float:
    """Return the fraction of rater pairs that agree, averaged over items with two ratings."""
    counts = _count_ratings(answers)
    rater_counts = counts.sum(axis=1)
    return float(((counts * (counts - 1)).sum(axis=1) / (rater_counts * (rater_counts - 1))).mean())


def compute_cohens_kappa(answers: pd.DataFrame) -> float:
    """Return the mean kappa of all rater pairs (Light, 1971), each on the items that both rated."""
    pairs = (answers[list(pair)].dropna() for pair in combinations(answers.columns, 2))
    return float(
        pd.Series([_compute_pair_kappa(pair) for pair in pairs if len(pair)], dtype=float).mean()
    )


def compute_gwets_ac1(answers: pd.DataFrame, scale: Sequence[str]) -> float:
    """Return Gwet's AC1 (2008). An item with one rating still counts toward prevalence."""
    counts = _count_ratings(answers)
    prevalence = counts.div(counts.sum(axis=1), axis=0).mean()
    return _correct_for_chance(
        compute_raw_agreement(answers), (prevalence * (1 - prevalence)).sum() / (len(scale) - 1)
    )


def _compute_pair_kappa(pair: pd.DataFrame) -> float:
    first, second = pair.to_numpy().T
    chance = sum((first == answer).mean() * (second == answer).mean() for answer in set(first))
    return _correct_for_chance((first == second).mean(), chance)


def _correct_for_chance(observed: float, chance: float) -> float:
    return float((observed - chance) / (1 - chance)) if chance < 1 else np.nan


def _count_ratings(answers: pd.DataFrame) -> pd.DataFrame:
    """Return the number of raters who gave each answer (column) to each item (row)."""
    cells = answers.to_numpy(object, na_value=None)
    categories = sorted(set(cells.flat) - {None})
    return pd.DataFrame({answer: (cells == answer).sum(axis=1) for answer in categories})
