"""Accuracy in percent with its 95% interval, overall and by category."""

import pandas as pd

from scigram.questions.answers import is_multiple_choice
from scigram.scoring.intervals import compute_clustered_interval
from scigram.scoring.runs import RUN_COLUMNS, mark_best_runs

OVERALL = "overall"
PAIRS = "counterfactual_pairs"  # a pair is correct if both of its questions are
FORMS = {True: "multiple_choice", False: "free_form"}  # the categories of a benchmark with both
SUMMARY_CATEGORIES = [OVERALL, *FORMS.values(), PAIRS]


def compute_accuracies(answers: pd.DataFrame) -> pd.DataFrame:
    """Return the accuracy of each benchmark, model, condition, method and category."""
    rows = expand_categories(mark_best_runs(answers))
    return compute_grouped_accuracies(rows, [*RUN_COLUMNS, "is_best", "category"])


def compute_grouped_accuracies(answers: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Return the accuracy and its interval, in percent, for each group of the columns `keys`."""
    rows = []
    for key, group in answers.groupby(keys, sort=False):
        is_correct = group["correct"].to_numpy(bool)
        low, high = compute_clustered_interval(is_correct, group["cluster"].to_numpy())
        unanswered = group["unanswered"].count() if "unanswered" in group else 0
        rows.append(
            (*key, len(is_correct), 100 * is_correct.mean(), 100 * low, 100 * high, unanswered)
        )
    return pd.DataFrame(rows, columns=[*keys, "n", "accuracy", "low", "high", "unanswered"])


def expand_categories(answers: pd.DataFrame) -> pd.DataFrame:
    """Return each answer as OVERALL and under its categories and form, and each pair as PAIRS."""
    tables = [answers.assign(category=OVERALL)]
    if "category" in answers:
        categorized = answers.explode("category").dropna(subset="category")
        tables.append(categorized[~categorized["category"].isin(SUMMARY_CATEGORIES)])
    forms = is_multiple_choice(answers).map(FORMS)
    has_both_forms = forms.groupby(answers["benchmark"]).transform("nunique") > 1
    tables.append(answers.assign(category=forms)[has_both_forms])
    if "counterfactual_id" in answers:
        tables.append(_merge_pairs(answers.dropna(subset="counterfactual_id")))
    return pd.concat(tables, ignore_index=True)


def _merge_pairs(answers: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each counterfactual pair of which a run has both questions."""
    ids = answers[["question_id", "counterfactual_id"]].to_numpy()
    rows = answers.assign(question_id=[" ".join(sorted(pair)) for pair in ids], category=PAIRS)
    keys = [*RUN_COLUMNS, "question_id"]
    pairs = rows.groupby(keys)
    rows = rows.assign(cluster=pairs["cluster"].transform("min"))
    incorrect_first = rows[rows.duplicated(keys, keep=False)].sort_values("correct", kind="stable")
    return incorrect_first.drop_duplicates(keys).sort_index()
