"""Answer percentages and inter-rater agreement. Human ratings are pooled; models' are not."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from scigram.gates import kept
from scigram.pipelines.review.questionnaire import CRITERIA, Criterion, build_questionnaire
from scigram.pipelines.review.schemas import MODEL, PEOPLE
from scigram.scoring.agreement import compute_cohens_kappa, compute_gwets_ac1, compute_raw_agreement

COEFFICIENTS = ["raw_agreement", "kappa", "ac1"]
PERCENTAGE_COLUMNS = [
    "labelled_by",
    "raters",
    "kind",
    "criterion",
    "question",
    "answer",
    "n",
    "of",
    "share",
]
AGREEMENT_COLUMNS = ["labelled_by", "raters", "kind", "criterion", "items", *COEFFICIENTS]


def count_shares(ratings: pd.DataFrame, level: str) -> pd.DataFrame:
    """Return a row per panel, criterion and answer: `n` of `of` ratings, or `share` percent."""
    rows = []
    for panel, selected_ratings in _group_by_panel(kept(ratings)):
        for criterion in build_questionnaire(level):
            answers = selected_ratings.loc[
                selected_ratings["criterion"] == criterion.name, "answer"
            ]
            for answer in criterion.answers if len(answers) else ():
                count, total = int((answers == answer).sum()), len(answers)
                rows.append((*panel, *criterion[:3], answer, count, total, 100 * count / total))
    return pd.DataFrame(rows, columns=PERCENTAGE_COLUMNS)


def measure_agreement(ratings: pd.DataFrame) -> pd.DataFrame:
    """Return the agreement among human raters, and each model's mean agreement with each human.

    The criterion `overall` is the mean of the others.
    """
    ratings = kept(ratings)
    people = ratings[ratings["labelled_by"] == PEOPLE]
    rows = []
    for panel, selected_ratings in _group_by_panel(ratings):
        pairs = (pd.concat([selected_ratings, person]) for _, person in people.groupby("rater"))
        groups = [selected_ratings] if panel[0] == PEOPLE else list(pairs)
        rows += [(*panel, *row) for row in _compute_agreement_rows(groups)]
    return pd.DataFrame(rows, columns=AGREEMENT_COLUMNS)


def _group_by_panel(ratings: pd.DataFrame) -> Iterator[tuple[tuple[str, str], pd.DataFrame]]:
    """Yield (`labelled_by`, `raters`) and the ratings, for all human raters and for each model."""
    people = ratings[ratings["labelled_by"] == PEOPLE]
    if len(people):
        yield (PEOPLE, ", ".join(sorted(people["rater"].unique()))), people
    for model, selected_ratings in ratings[ratings["labelled_by"] == MODEL].groupby("rater"):
        yield (MODEL, str(model)), selected_ratings


def _compute_agreement_rows(groups: list[pd.DataFrame]) -> list[tuple[Any, ...]]:
    rows, all_items = [], set()
    for criterion in CRITERIA.values():
        tables = [_pivot_answers(group, criterion) for group in groups]
        items = {item for table in tables for item in table.dropna(thresh=2).index}
        if items:
            means = pd.DataFrame(_compute_coefficients(table, criterion) for table in tables).mean()
            rows.append((criterion.kind, criterion.name, len(items), *means))
            all_items |= items
    means = pd.DataFrame(row[3:] for row in rows).mean()
    return [("all", "overall", len(all_items), *means), *rows] if rows else []


def _pivot_answers(ratings: pd.DataFrame, criterion: Criterion) -> pd.DataFrame:
    """Return the answers to `criterion` by item and rater, for items that a human has rated."""
    selected_ratings = ratings[ratings["criterion"] == criterion.name]
    selected_ratings = selected_ratings[
        selected_ratings["item"].isin(
            selected_ratings.loc[selected_ratings["labelled_by"] == PEOPLE, "item"]
        )
    ]
    return selected_ratings.pivot(index="item", columns=["labelled_by", "rater"], values="answer")


def _compute_coefficients(
    answers: pd.DataFrame, criterion: Criterion
) -> tuple[float, float, float]:
    return (
        100 * compute_raw_agreement(answers),
        compute_cohens_kappa(answers),
        compute_gwets_ac1(answers, criterion.answers),
    )
