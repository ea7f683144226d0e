"""The paper's term statistics, and its plot of the overlap between subjects."""

from typing import Any

import numpy as np
import pandas as pd

from scigram.gates import kept

MAX_LISTED_TERMS = 10
MAX_PLOTTED_SUBJECTS = 12
MAX_PLOTTED_GROUPS = 20


def describe_terms(terms: pd.DataFrame, topics: pd.DataFrame) -> dict[str, Any]:
    """Return statistics of the distinct terms. A term counts as kept if any topic keeps it."""
    by_term = terms.groupby("term").agg(count=("count", "sum"), weirdness=("weirdness", "first"))
    kept_terms = by_term[by_term.index.isin(kept(terms)["term"])]
    finite = kept_terms["weirdness"][np.isfinite(kept_terms["weirdness"])].round(2)
    removed = terms[~terms["term"].isin(kept_terms.index)].groupby("rejected")["term"].nunique()
    subjects = _list_subjects_by_term(terms, topics)
    return {
        "candidates": len(by_term),
        "terms": len(kept_terms),
        "percent_removed": (100 * removed / len(by_term)).round(2).to_dict(),
        "terms_per_topic": round(len(kept(terms)) / len(topics), 1),
        "seen_once": int((kept_terms["count"] == 1).sum()),
        "most_frequent": kept_terms["count"].nlargest(MAX_LISTED_TERMS).to_dict(),
        "least_frequent": kept_terms["count"].nsmallest(MAX_LISTED_TERMS).to_dict(),
        "absent_from_general_language": len(kept_terms) - len(finite),
        "highest_weirdness": finite.nlargest(MAX_LISTED_TERMS).to_dict(),
        "lowest_weirdness": finite.nsmallest(MAX_LISTED_TERMS).to_dict(),
        "terms_per_subject": subjects.explode().value_counts().to_dict(),
        "in_all_subjects": int((subjects.map(len) == topics["subject"].nunique()).sum()),
        "overlap": [{"subjects": list(k), "terms": n} for k, n in subjects.value_counts().items()],
    }


def draw_overlap(terms: pd.DataFrame, topics: pd.DataFrame) -> Any:
    """Return an UpSet plot: for each set of subjects, the count of terms exclusive to that set.

    Unlike a Venn diagram, it is readable with any number of subjects.
    """
    from matplotlib.figure import Figure

    subjects = _list_subjects_by_term(terms, topics)
    sizes = subjects.explode().value_counts()
    plotted_sizes = sizes.head(MAX_PLOTTED_SUBJECTS)
    groups = (
        subjects[subjects.map(set(plotted_sizes.index).issuperset)]
        .value_counts()
        .head(MAX_PLOTTED_GROUPS)
    )
    heights = (2.6, 0.2 + 0.3 * len(plotted_sizes))
    figure = Figure(figsize=(max(4, 0.5 * len(groups) + 1), sum(heights)))
    bars, dots = figure.subplots(2, sharex=True, height_ratios=heights, gridspec_kw={"hspace": 0})
    bars.bar_label(bars.bar(range(len(groups)), groups, width=0.6, color="#35618f"), fmt="{:,.0f}")
    prefix = "" if groups.sum() == len(subjects) else f"the largest groups: {groups.sum():,} of "
    bars.set_title(f"Terms by the subjects that have them\n({prefix}{len(subjects):,} terms)")
    bars.set(ylabel="terms", xlim=(-0.8, len(groups) - 0.2), xticks=[])
    bars.margins(y=0.12)
    bars.spines[["top", "right", "bottom"]].set_visible(False)
    _draw_membership_matrix(dots, list(groups.index), plotted_sizes)
    return figure


def _draw_membership_matrix(axes: Any, groups: list[tuple[str, ...]], sizes: pd.Series) -> None:
    for column, group in enumerate(groups):
        rows = sizes.index.get_indexer(group)
        axes.plot([column] * len(sizes), range(len(sizes)), "o", color="#dddddd", markersize=9)
        axes.plot([column] * len(rows), rows, "o-", color="#222222", markersize=9)
    labels = [f"{subject} ({size:,})" for subject, size in sizes.items()]
    axes.set_yticks(range(len(sizes)), labels, parse_math=False)
    axes.set_ylim(len(sizes) - 0.4, -0.7)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _list_subjects_by_term(terms: pd.DataFrame, topics: pd.DataFrame) -> pd.Series:
    """Return, for each kept term, the sorted tuple of subjects that keep it."""
    pairs = kept(terms).merge(topics[["topic_id", "subject"]])[["term", "subject"]]
    pairs = pairs.drop_duplicates().sort_values("subject").astype(object)
    return pairs.groupby("term")["subject"].agg(tuple)
