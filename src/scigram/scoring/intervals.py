"""Confidence intervals for questions that share an image."""

import numpy as np
import pandas as pd

Z_95 = 1.959964


def compute_clustered_interval(is_correct: np.ndarray, clusters: np.ndarray) -> tuple[float, float]:
    """Return Wilson's 95% interval for the mean of `right`, at the effective sample size."""
    accuracy, size = is_correct.mean(), _estimate_effective_size(is_correct, clusters)
    center = accuracy + Z_95**2 / (2 * size)
    margin = Z_95 * np.sqrt(accuracy * (1 - accuracy) / size + Z_95**2 / (4 * size**2))
    low, high = np.array([center - margin, center + margin]) / (1 + Z_95**2 / size)
    return float(np.clip(low, 0, accuracy)), float(np.clip(high, accuracy, 1))


def _estimate_effective_size(is_correct: np.ndarray, clusters: np.ndarray) -> float:
    """Return the number of independent questions that would give the same variance.

    Few clusters estimate that variance poorly, so the size is reduced by Korn and Graubard's
    factor (z / t)². It is at least `min_size`, which holds if each cluster's answers are identical.
    """
    from scipy.stats import t

    cluster_indexes = pd.factorize(clusters)[0]
    weights = np.bincount(cluster_indexes) / len(is_correct)
    min_size = 1 / (weights**2).sum()
    accuracy = is_correct.mean()
    if len(weights) == 1 or accuracy in (0, 1):
        return float(min_size)
    residuals = np.bincount(cluster_indexes, is_correct - accuracy) / len(is_correct)
    variance = (residuals**2 / (1 - weights)).sum()  # a large cluster pulls the mean toward itself
    independent_variance = accuracy * (1 - accuracy) / len(is_correct)
    size = len(is_correct) / max(variance / independent_variance, 1)
    return float(max(min_size, size * (Z_95 / t.ppf(0.975, min_size - 1)) ** 2))
