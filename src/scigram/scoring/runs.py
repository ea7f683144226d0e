"""A run is one model's answers to one benchmark, under one condition and by one method."""

import pandas as pd

from scigram.scoring.conditions import AS_GIVEN, FAMILIAR_WORDING, WORDING_CONDITIONS

RUN_COLUMNS = ["benchmark", "model", "condition", "method"]
UNRECORDED = "unrecorded"  # the method in a table that has no such column


def mark_best_runs(answers: pd.DataFrame) -> pd.DataFrame:
    """Return `answers` with `is_best`: True in each model's best prompt and method on a benchmark.

    Under each control condition, such as `image_removed`, the run by that method is marked too, or
    the best run if there is none.
    """
    answers = answers.drop(columns="is_best", errors="ignore")
    answers = answers.assign(method=answers.get("method", UNRECORDED))
    runs = answers.groupby(RUN_COLUMNS, sort=False, as_index=False)[["correct"]].mean()
    runs = runs.assign(family=merge_wording_conditions(runs["condition"]))
    runs = runs.sort_values("correct", ascending=False, kind="stable")
    worded_methods = runs["method"].where(runs["family"] == AS_GIVEN)
    best_methods = worded_methods.groupby([runs["benchmark"], runs["model"]]).transform("first")
    runs = runs.assign(is_other_method=runs["method"] != best_methods)
    runs = runs.sort_values("is_other_method", kind="stable")
    runs = runs.assign(is_best=~runs.duplicated(["benchmark", "model", "family"]))
    return answers.merge(runs[[*RUN_COLUMNS, "is_best"]], how="left")


def merge_wording_conditions(conditions: pd.Series) -> pd.Series:
    """Return `conditions` with AS_GIVEN for all that differ only in the prompt's wording."""
    return conditions.mask(conditions.isin(WORDING_CONDITIONS), AS_GIVEN)


def add_run_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Return a table of results with `method` and `is_best`, which earlier releases lack."""
    is_best = table["condition"] != FAMILIAR_WORDING
    return table.assign(
        method=table.get("method", UNRECORDED), is_best=table.get("is_best", is_best)
    )


def select_best_runs(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of each model's best prompt and method, without the control conditions."""
    table = add_run_columns(table)
    return table[table["is_best"] & table["condition"].isin(WORDING_CONDITIONS)]


def describe_methods(methods: pd.Series, conditions: pd.Series) -> pd.Series:
    """Return the names of `methods`, with the wording where it is not that of the answer prompt."""
    names = methods.astype("str")
    return names.mask(conditions == FAMILIAR_WORDING, names + ", familiar wording")
