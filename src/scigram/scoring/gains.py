"""Each model's gain over the first model, with both at their best prompt and method."""

from collections.abc import Collection, Iterator

import pandas as pd

from scigram.core.options import BASE
from scigram.scoring.accuracy import OVERALL, SUMMARY_CATEGORIES
from scigram.scoring.conditions import IMAGE_CONDITIONS, IMAGE_REMOVED
from scigram.scoring.runs import UNRECORDED, add_run_columns, describe_methods

KEYS = ["benchmark", "model", "baseline", "category"]


def build_gains(comparisons: pd.DataFrame) -> pd.DataFrame:
    """Return the best runs of `comparisons`, with the scores that they have without the image.

    SUMMARY_CATEGORIES come before the other categories.
    """
    table = add_baseline_columns(add_run_columns(comparisons))
    first_baseline = table.groupby("benchmark")["baseline"].transform("first")
    table = table[table["is_best"] & (table["baseline"] == first_baseline)]
    names = {"accuracy": "without_image", "difference": "gain_without_image"}
    removed = table.loc[table["condition"] == IMAGE_REMOVED, [*KEYS, *names]].rename(columns=names)
    gains = table[~table["condition"].isin(IMAGE_CONDITIONS)].merge(removed, how="left")
    gains = gains.assign(
        run=gains.groupby(["benchmark", "model", "condition"], sort=False).ngroup(),
        rank=gains["category"].map({name: rank for rank, name in enumerate(SUMMARY_CATEGORIES)}),
        method=describe_methods(gains["method"], gains["condition"]),
        baseline_method=describe_methods(gains["baseline_method"], gains["baseline_condition"]),
    )
    return gains.sort_values(["run", "rank", "category"]).drop(columns=["run", "rank"])


def describe_regressions(comparisons: pd.DataFrame, models: Collection[str]) -> Iterator[str]:
    """Yield a sentence for each benchmark on which one of `models` is worse than the untuned."""
    gains = build_gains(comparisons)
    is_worse = (gains["category"] == OVERALL) & (gains["difference"] < 0)
    rows = gains[is_worse & (gains["baseline"] == BASE) & gains["model"].isin(models)]
    for row in rows.drop_duplicates(["benchmark", "model"]).to_dict("records"):
        caveat = ", which could be chance" if row["p_adjusted"] >= 0.05 else ""
        yield (
            f"The tuned model is worse than the untuned one on {row['benchmark']}: "
            f"{row['difference']:+.1f} points ({row['low']:+.1f} to {row['high']:+.1f}){caveat}."
        )


def add_baseline_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Return `table` with the columns that the comparisons of earlier releases lack."""
    defaults = {
        "baseline_method": UNRECORDED,
        "baseline_condition": table["condition"],
        "accuracy": float("nan"),
        "baseline_accuracy": float("nan"),
    }
    return table.assign(**{name: value for name, value in defaults.items() if name not in table})
