"""Select the term combinations to request facts for, and the source passage of each."""

import logging
from collections.abc import Iterator
from itertools import chain, islice, zip_longest

import pandas as pd

from scigram.core.cost_drivers import CostDrivers
from scigram.core.errors import UserError
from scigram.gates import kept
from scigram.pipelines.facts.coverage import Terms, rank_combinations
from scigram.pipelines.facts.exhaustive import count_subsets, enumerate_subsets
from scigram.pipelines.facts.options import PlanningOptions

logger = logging.getLogger(__name__)

Plan = Iterator[tuple[int, Terms]]

ANAPHORA = (
    r"(?i)^(?:\S+ ){0,4}(?:it|its|they|their|he|she|his|her)\b|^Th(?:at|ose) |\b(?:this|these)\b"
)


@CostDrivers(max_rows_option="max_requests")
def plan_combinations(
    topics: pd.DataFrame,
    sentences: pd.DataFrame,
    mentions: pd.DataFrame,
    terms: pd.DataFrame,
    options: PlanningOptions,
) -> pd.DataFrame:
    """Return a row for each request to make: a combination of terms and its source passage."""
    ranked = rank_mentions(mentions, terms)
    if options.strategy == "exhaustive":
        plan = _plan_all_subsets(ranked, options)
    else:
        usable = select_statements(sentences, options.max_sentence_words)["sentence_id"]
        plan = _plan_within_budget(ranked[ranked["sentence_id"].isin(usable)], options)
    table = pd.DataFrame(plan, columns=["sentence_id", "terms"])
    if table.empty:
        raise UserError(
            "No sentence of the curriculum has a kept term, so there is nothing to write facts "
            "about. Give lessons written in sentences, raise `facts.planning.max_sentence_words`, "
            "or loosen the `terminology` parameters."
        )
    table = (
        table.assign(terms=table["terms"].map(list))
        .merge(build_passages(sentences, options.context_sentences), on="sentence_id")
        .merge(topics[["topic_id", "title"]], on="topic_id")
        .sort_values("sentence_id", kind="stable", ignore_index=True)
    )
    return table.reset_index(names="combination_id")


def rank_mentions(mentions: pd.DataFrame, terms: pd.DataFrame) -> pd.DataFrame:
    """Return each sentence's kept terms, best first, with their `rank` in the topic."""
    best = kept(terms).sort_values(["score", "term"], ascending=[False, True])
    best = best[["topic_id", "term"]].assign(rank=best.groupby("topic_id").cumcount() + 1)
    return best.merge(mentions[["sentence_id", "topic_id", "term"]].drop_duplicates())


def build_passages(sentences: pd.DataFrame, context_count: int) -> pd.DataFrame:
    """Return each sentence's passage, preceded by `context_count` sentences if it has anaphora.

    Other sentences get no context, because a small model copies it instead of using the terms.
    """
    passage = sentences["text"]
    body = sentences["text"].mask(sentences["is_title"]).groupby(sentences["topic_id"])
    for distance in range(1, context_count + 1):
        passage = (body.shift(distance) + " ").fillna("") + passage
    passage = passage.where(sentences["text"].str.contains(ANAPHORA), sentences["text"])
    return sentences[["sentence_id", "topic_id"]].assign(passage=passage)


def select_statements(sentences: pd.DataFrame, max_words: int) -> pd.DataFrame:
    """Return the `sentences` that can support a fact: not titles, questions or those over
    `max_words`, which are usually lists or tables."""
    text = sentences["text"]
    is_too_long = text.str.count(r"\S+") > max_words
    is_excluded = sentences["is_title"] | text.str.endswith("?") | is_too_long
    return sentences[~is_excluded]


def _plan_within_budget(ranked: pd.DataFrame, options: PlanningOptions) -> Plan:
    """Return up to `max_requests` combinations, round-robin from the best term's topic."""
    topics = [_plan_topic(topic, options) for _, topic in ranked.groupby("topic_id", sort=False)]
    if len(topics) > options.max_requests:
        logger.warning(
            "%d of %d topics get no facts. Raise `facts.planning.max_requests` to reach them.",
            len(topics) - options.max_requests,
            len(topics),
        )
    interleaved = filter(None, chain.from_iterable(zip_longest(*topics)))
    return islice(interleaved, options.max_requests)


def _plan_topic(topic: pd.DataFrame, options: PlanningOptions) -> Plan:
    ranks = dict(zip(topic["term"], topic["rank"], strict=True))
    plan = rank_combinations(group_terms_by_sentence(topic), ranks, options.max_terms)
    return islice(plan, options.requests_per_topic)


def _plan_all_subsets(ranked: pd.DataFrame, options: PlanningOptions) -> Plan:
    sentences = group_terms_by_sentence(ranked)
    count = count_subsets(sentences.values())
    logger.info("The sentences contain %s distinct combinations of terms", f"{count:,}")
    if count > options.max_requests:
        raise UserError(
            f"The exhaustive plan needs {count:,} requests, and `facts.planning.max_requests` is "
            f"{options.max_requests:,}. Raise it, or set `facts.planning.strategy` to `budget`."
        )
    return enumerate_subsets(sentences)


def group_terms_by_sentence(ranked: pd.DataFrame) -> dict[int, Terms]:
    grouped: dict[int, Terms] = {}
    for sentence_id, term in zip(ranked["sentence_id"], ranked["term"], strict=True):
        grouped[sentence_id] = (*grouped.get(sentence_id, ()), term)
    return dict(sorted(grouped.items()))
