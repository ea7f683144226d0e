"""Scores in the paper's layout, beside the published ones."""

import pandas as pd

from scigram.scoring.accuracy import OVERALL
from scigram.scoring.benchmarks import AI2D_VARIANTS, COLUMNS, find_complete_benchmarks
from scigram.scoring.runs import describe_methods, select_best_runs

FIELDS = [
    *("benchmark", "model", "method", "category", "n", "accuracy", "low", "high"),
    *("published", "source"),
]


def beside_published(
    scores: pd.DataFrame, questions: pd.DataFrame, published: pd.DataFrame
) -> pd.DataFrame:
    """Return each model's best scores, with the published ones of each complete benchmark."""
    best_scores = select_best_runs(scores)
    methods = describe_methods(best_scores["method"], best_scores["condition"])
    measured = _merge_ai2d_variants(best_scores.assign(method=methods))
    complete = find_complete_benchmarks(best_scores, questions)
    complete |= {"ai2d"} if complete >= set(AI2D_VARIANTS) else set()
    cells = _merge_ai2d_variants(best_scores[best_scores["benchmark"].isin(complete)])[
        ["benchmark", "category"]
    ]
    matching_published = published.merge(cells.drop_duplicates())
    table = pd.concat([measured.assign(published=False), matching_published.assign(published=True)])
    return (
        table[FIELDS]
        .astype({"n": "Int64", "source": "str", "method": "str"})
        .reset_index(drop=True)
    )


def sort_categories(rows: pd.DataFrame) -> list[str]:
    """Return the categories in one benchmark's `rows`, in the paper's column order."""
    categories = set(rows["category"])
    order = COLUMNS.get(rows["benchmark"].iloc[0]) or [*sorted(categories - {OVERALL}), OVERALL]
    return [name for name in order if name in categories]


def format_row_names(rows: pd.DataFrame) -> pd.Series:
    return rows["model"] + rows["published"].map({True: " (published)", False: ""})


def _merge_ai2d_variants(scores: pd.DataFrame) -> pd.DataFrame:
    """Return `scores` with AI2D's two variants as two categories of one benchmark."""
    variant = scores["benchmark"].map(AI2D_VARIANTS)
    is_ai2d = variant.notna() | (scores["benchmark"] == "ai2d")
    merged = scores.assign(
        benchmark=scores["benchmark"].mask(is_ai2d, "ai2d"),
        category=scores["category"].mask(variant.notna(), variant),
    )
    return merged[~is_ai2d | (scores["category"] == OVERALL)]
