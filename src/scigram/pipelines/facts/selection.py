"""Score facts by entailment, then reject unsupported facts and duplicates."""

import numpy as np
import pandas as pd

from scigram.core.errors import UserError
from scigram.gates import kept, reject
from scigram.pipelines.facts.deduplication import (
    NO_FACT,
    find_exact_duplicates,
    find_near_duplicates,
)
from scigram.pipelines.facts.options import CheckingOptions, SelectionOptions
from scigram.protocols.models import FactChecker


def check_facts(
    drafts: pd.DataFrame, combinations: pd.DataFrame, checker: FactChecker, options: CheckingOptions
) -> pd.DataFrame:
    """Return `support` for each kept draft: the probability that its passage entails it."""
    facts = kept(drafts) if options.enabled else drafts.head(0)
    facts = facts.merge(combinations[["combination_id", "passage"]])
    scores = checker.support(list(zip(facts["passage"], facts["text"], strict=True)))
    return facts[["fact_id"]].assign(support=np.array(scores, float))


def select_facts(
    drafts: pd.DataFrame,
    support: pd.DataFrame,
    combinations: pd.DataFrame,
    terms: pd.DataFrame,
    options: SelectionOptions,
) -> pd.DataFrame:
    """Return every fact, with unsupported facts and duplicates rejected.

    Deduplication runs last, so that the original of a duplicate is always a kept fact.
    """
    sources = combinations[["combination_id", "topic_id", "sentence_id", "terms"]]
    facts = drafts.merge(sources).merge(support, how="left")
    facts = reject(facts, {"unsupported": facts["support"] < options.min_support})
    facts = reject_duplicates(facts, kept(terms)["term"], options.near_repeats)
    if facts["rejected"].notna().all():
        counts = facts["rejected"].value_counts()
        reasons = ", ".join(f"{reason} {count:,}" for reason, count in counts.items())
        raise UserError(
            f"Every fact was rejected ({reasons}). Raise `facts.writing.sampling.max_tokens` for "
            "cut_off, lower `facts.selection.min_support` for unsupported, and otherwise loosen "
            "`facts.screening` or give `fact_writer` a stronger model."
        )
    return facts


def reject_duplicates(facts: pd.DataFrame, terms: pd.Series, near: bool) -> pd.DataFrame:
    """Return `facts` with duplicates rejected, and the id of each one's original in `repeat_of`."""
    rows = np.arange(len(facts))
    exact, original = rows.copy(), rows.copy()
    is_kept = facts["rejected"].isna().to_numpy()
    positions = find_exact_duplicates(facts["text"][is_kept])
    exact[is_kept] = _resolve_originals(rows[is_kept], positions)
    if near:
        is_kept = is_kept & (exact == rows)
        positions = find_near_duplicates(facts["text"][is_kept], terms)
        original[is_kept] = _resolve_originals(rows[is_kept], positions)
    original = original[exact]
    repeat_of = pd.arrays.IntegerArray(facts["fact_id"].to_numpy()[original], original == rows)
    reasons = {"repeated": exact != rows, "near_repeated": original != rows}
    return reject(facts.assign(repeat_of=repeat_of), reasons)


def _resolve_originals(rows: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return the row of each row's original, or the row itself if it is not a duplicate."""
    return np.where(positions == NO_FACT, rows, rows[positions])
