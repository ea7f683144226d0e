"""Paired significance tests between two sets of answers to the same questions."""

from collections import Counter
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from scigram.core.options import BASE
from scigram.scoring.accuracy import expand_categories
from scigram.scoring.conditions import AS_GIVEN, IMAGE_CONDITIONS
from scigram.scoring.runs import RUN_COLUMNS, mark_best_runs, merge_wording_conditions

BASELINE_COLUMNS = {
    "model": "baseline",
    "condition": "baseline_condition",
    "method": "baseline_method",
}


class Difference(NamedTuple):
    """A difference in percentage points, with its 95% interval and two-sided p-value."""

    n: int
    difference: float
    low: float
    high: float
    p_value: float


def run_paired_test(
    is_correct: np.ndarray, baseline: np.ndarray, clusters: np.ndarray
) -> Difference:
    """Return the accuracy of `is_correct` minus that of `baseline`, tested by cluster."""
    gains = np.asarray(is_correct, int) - np.asarray(baseline, int)
    cluster_indexes = pd.factorize(np.asarray(clusters))[0]
    totals, sizes = np.bincount(cluster_indexes, gains), np.bincount(cluster_indexes)
    mean, margin = gains.mean(), _compute_margin(totals, sizes)
    low, high = np.clip([mean - margin, mean + margin], -1, 1)
    return Difference(len(gains), 100 * mean, 100 * low, 100 * high, _run_sign_flip_test(totals))


def compare_models(answers: pd.DataFrame) -> pd.DataFrame:
    """Return the difference of each run from each earlier model's best, on their common questions.

    The untuned student counts as the earliest model.
    """
    table = expand_categories(mark_best_runs(answers))
    table = table.assign(family=merge_wording_conditions(table["condition"]))
    shared, rows = ["benchmark", "family", "category", "question_id"], []
    keys = [*RUN_COLUMNS, "is_best", "category", *BASELINE_COLUMNS.values()]
    names = BASELINE_COLUMNS | {"correct": "baseline_correct"}
    models = sorted(table["model"].unique(), key=lambda name: name != BASE)
    for baseline, model in combinations(models, 2):
        best = table.loc[(table["model"] == baseline) & table["is_best"], [*shared, *names]]
        pairs = table[table["model"] == model].merge(best.rename(columns=names), on=shared)
        for key, group in pairs.groupby(keys, sort=False):
            pair = group.set_index("cluster")[["correct", "baseline_correct"]]
            rows.append((*key, *(100 * pair.mean()), *_test_column_pair(pair)))
    columns = [*keys, "accuracy", "baseline_accuracy", *Difference._fields]
    result = pd.DataFrame(rows, columns=columns)
    p_values = result.groupby(["benchmark", "condition", "category"])["p_value"]
    return result.assign(p_adjusted=p_values.transform(apply_holm_correction))


def compute_image_effects(answers: pd.DataFrame) -> pd.DataFrame:
    """Return each model's gain from the question's image, over no image and over another image."""
    keys, rows = ["benchmark", "model", "method", "category"], []
    for key, group in expand_categories(mark_best_runs(answers)).groupby(keys, sort=False):
        table = _pivot_correctness(group, "condition")
        is_best = group.groupby("condition")["is_best"].first()
        for condition in table.columns.intersection(IMAGE_CONDITIONS):
            pair = table.reindex(columns=[AS_GIVEN, condition]).dropna()
            if len(pair):
                run = (*key, condition, is_best[condition])
                rows.append((*run, *(100 * pair.mean()), *_test_column_pair(pair)))
    columns = [*keys, "condition", "is_best", "with_image", "without_image", *Difference._fields]
    return pd.DataFrame(rows, columns=columns)


def apply_holm_correction(p_values: pd.Series) -> pd.Series:
    """Return `p_values` adjusted for multiple comparisons by Holm's method."""
    ranked = p_values.sort_values()
    return (ranked * np.arange(len(ranked), 0, -1)).cummax().clip(upper=1).reindex(p_values.index)


def _pivot_correctness(answers: pd.DataFrame, column: str) -> pd.DataFrame:
    return answers.set_index(["cluster", "question_id", column])["correct"].astype(float).unstack()


def _test_column_pair(pair: pd.DataFrame) -> Difference:
    is_correct, baseline = pair.to_numpy().T
    return run_paired_test(is_correct, baseline, pair.index.get_level_values("cluster").to_numpy())


def _compute_margin(totals: np.ndarray, sizes: np.ndarray) -> float:
    """Return the 95% margin of error: Student's t on the cluster-robust standard error.

    One disagreement is added in each direction (Bonett and Price), so that two models that agree on
    a few questions do not get an interval of zero width.
    """
    from scipy.stats import t

    count = len(totals)
    if count == 1:
        return np.inf
    errors = totals - sizes * totals.sum() / sizes.sum()
    sum_of_squares = (errors**2).sum() * count / (count - 1) + 2
    return float(t.ppf(0.975, count - 1) * np.sqrt(sum_of_squares) / sizes.sum())


def _run_sign_flip_test(totals: np.ndarray) -> float:
    """Return the exact two-sided p-value of `totals.sum()` if each total's sign is random.

    With one question per cluster, this is McNemar's exact test.
    """
    from scipy.stats import binom

    sizes = np.abs(totals[totals != 0]).astype(int)
    probabilities = np.ones(1)  # of each sum of the clusters that favour one side
    for size, count in Counter(sizes).items():
        distribution = np.zeros(size * count + 1)
        distribution[::size] = binom.pmf(np.arange(count + 1), count, 0.5)
        probabilities = np.convolve(probabilities, distribution)
    sums = 2 * np.arange(len(probabilities)) - sizes.sum()
    return min(float(probabilities[np.abs(sums) >= abs(totals.sum())].sum()), 1.0)
