import random

import pandas as pd
import pytest

from scigram.pipelines.retrieval import queries
from scigram.pipelines.retrieval.options import QueryOptions

OPTIONS = QueryOptions(
    mode="grouped", facts_per_query=3, terms_per_query=2, suffix="diagram", results=20
)
TERMS = pd.DataFrame({"topic_id": [0], "term": ["umbra"], "score": 1.0})


def plan_fact_queries(rows, **options):
    """Return each kept fact's query, by its text. A row is a topic, a text and its terms."""
    facts = pd.DataFrame(rows, columns=["topic_id", "text", "terms"]).reset_index(names="fact_id")
    facts = facts.astype({"text": "str"})
    facts["rejected"] = facts["text"].where(facts["text"] == "Rejected.")
    texts, fact_queries = queries.plan_queries(facts, TERMS, OPTIONS.model_copy(update=options))
    rows = fact_queries.merge(texts).merge(facts, on="fact_id")
    return dict(zip(rows["text_y"], rows["text_x"], strict=True))


def test_similar_facts_share_a_query_of_their_most_frequent_terms():
    planned = plan_fact_queries(
        [
            (0, "A lunar eclipse comes at night.", ["lunar eclipse", "eclipse", "night"]),
            (0, "A lunar eclipse is in the umbra.", ["lunar eclipse", "eclipse", "umbra"]),
            (0, "The Moon makes a tide.", ["tide", "Moon"]),
            (0, "Rejected.", ["banana"]),
            (1, "A tide follows the Moon.", ["tide", "Moon"]),
            (1, "Each tide rises.", ["tide"]),
            (2, "A lunar eclipse is red.", ["lunar eclipse"]),
        ]
    )
    eclipse, tide = "lunar eclipse umbra diagram", "tide moon diagram"
    assert list(planned.values()) == [eclipse, eclipse, tide, tide, tide, eclipse]


@pytest.mark.parametrize("mode", ["grouped", "per_fact"])
def test_queries_handle_no_facts_and_no_terms(mode):
    assert plan_fact_queries([], mode=mode) == {}
    assert plan_fact_queries([(0, "Rejected.", ["banana"])], mode=mode) == {}
    assert plan_fact_queries([(0, "It is.", [])], mode=mode, suffix="") == {"It is.": "It is."}


def test_query_count_stays_within_budget_and_edit_changes_few_queries(monkeypatch):
    monkeypatch.setattr(queries, "CHUNK_SIZE", 60)
    rng, words = random.Random(0), [a + b + "x" for a in "bcdfg" for b in "aeiou"]
    terms = [rng.sample(words, 2) for _ in range(900)]
    rows = [
        (n // 2, f"{' and '.join(fact_terms)} {n}.", fact_terms)
        for n, fact_terms in enumerate(terms)
    ]
    before, after = (
        plan_fact_queries(rows, facts_per_query=10),
        plan_fact_queries(rows[5:], facts_per_query=10),
    )
    assert len(set(before.values())) <= 90
    assert all(after[text] == before[text] for _, text, _ in rows[300:])
