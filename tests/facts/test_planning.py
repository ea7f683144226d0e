import logging
import random
from itertools import combinations

import pandas as pd
import pytest

from scigram.core.errors import UserError
from scigram.pipelines.facts.coverage import rank_combinations
from scigram.pipelines.facts.exhaustive import count_subsets, enumerate_subsets
from scigram.pipelines.facts.options import PlanningOptions
from scigram.pipelines.facts.planning import plan_combinations


def build_plan(book, rejected=(), **overrides):
    """Return the plan for `book`, a list of sentences per topic. Each word is a term; `a` is
    best."""
    sentences = pd.DataFrame(
        [
            (topic_id, text, position == 0)
            for topic_id, texts in enumerate(book)
            for position, text in enumerate(["title", *texts])
        ],
        columns=["topic_id", "text", "is_title"],
    ).reset_index(names="sentence_id")
    mentions = sentences.assign(term=sentences["text"].str.findall(r"\w+")).explode("term")
    terms = mentions[["topic_id", "term"]].drop_duplicates()
    terms["score"] = -terms["term"].rank(method="dense")
    terms["rejected"] = terms["term"].where(terms["term"].isin(rejected))
    topics = pd.DataFrame({"topic_id": range(len(book)), "title": "title"})
    options = {
        "strategy": "budget",
        "requests_per_topic": 10,
        "max_requests": 100,
        "max_terms": 3,
        "max_sentence_words": 70,
        "context_sentences": 1,
    }
    return plan_combinations(
        topics, sentences, mentions, terms, PlanningOptions(**options | overrides)
    )


def test_small_budget_selects_highest_ranked_terms():
    table = build_plan([["x y z", "m n", "a b c"]], requests_per_topic=1)
    assert table["terms"].tolist() == [["a", "b", "c"]]


def test_uncovered_terms_precede_covered_terms():
    table = build_plan([["a b", "a b", "b a", "y z"]], requests_per_topic=2)
    assert table["terms"].tolist() == [["a", "b"], ["y", "z"]]


@pytest.mark.parametrize("max_terms", [1, 2, 4])
def test_unlimited_budget_covers_every_term_and_pair_and_terminates(max_terms):
    rng = random.Random(0)
    sentences = {i: tuple(sorted(rng.sample(range(1, 20), 5))) for i in range(12)}
    chosen = list(rank_combinations(sentences, {term: term for term in range(1, 20)}, max_terms))

    def list_terms_and_pairs(sets):
        return {part for s in sets for n in {1, min(2, max_terms)} for part in combinations(s, n)}

    assert list_terms_and_pairs(terms for _, terms in chosen) == list_terms_and_pairs(
        sentences.values()
    )
    assert all(len(terms) <= max_terms and {*terms} <= {*sentences[i]} for i, terms in chosen)
    assert len({terms for _, terms in chosen}) == len(chosen)


def test_max_requests_is_allocated_round_robin_across_topics():
    long = [f"a{i} b{i}" for i in range(30)]
    table = build_plan([long, ["c d"], long], max_requests=9)
    assert table["topic_id"].value_counts().sort_index().tolist() == [4, 1, 4]


def test_topics_beyond_max_requests_are_logged(caplog):
    with caplog.at_level(logging.WARNING):
        table = build_plan([["z"], ["a"], ["b"]], max_requests=2)
    assert table["topic_id"].tolist() == [1, 2]
    assert "1 of 3 topics get no facts" in caplog.text


def test_plan_excludes_titles_questions_and_rejected_terms():
    assert build_plan([["a b?", "c d e"]], rejected=["d"])["terms"].tolist() == [["c", "e"]]


def test_sentence_over_max_words_is_skipped():
    assert build_plan([["a b c", "d e"]], max_sentence_words=2)["terms"].tolist() == [["d", "e"]]


def test_only_anaphoric_sentence_gets_context_from_its_topic():
    table = build_plan([["a.", "It b.", "c."], ["They d."]])
    assert table["passage"].tolist() == ["a.", "a. It b.", "c.", "They d."]


def test_editing_one_topic_does_not_change_plan_of_another():
    other = ["a b c d", "b e", "e f"]
    before, after = (build_plan([first, other]) for first in (["a b"], ["a b e", "f e", "c d"]))
    pd.testing.assert_frame_equal(
        *(
            table.query("topic_id == 1")[["terms", "passage"]].reset_index(drop=True)
            for table in (before, after)
        )
    )


def test_exhaustive_plan_lists_each_subset_once():
    table = build_plan([["a b"], ["b a c"]], rejected=["title"], strategy="exhaustive")
    assert sorted(map("".join, table["terms"])) == ["a", "ab", "abc", "ac", "b", "bc", "c"]


@pytest.mark.parametrize("seed", range(5))
def test_subset_count_matches_enumeration(seed):
    rng = random.Random(seed)
    sentences = {i: tuple(rng.sample("abcdefghijkl", rng.randint(1, 8))) for i in range(25)}
    assert count_subsets(sentences.values()) == len(list(enumerate_subsets(sentences)))


def test_oversized_exhaustive_plan_raises_error_but_budget_plan_succeeds():
    wide = " ".join(f"t{i}" for i in range(60))
    book = [[wide, f"{wide} extra"]]
    with pytest.raises(UserError, match=f"needs {2**61 - 1:,} requests.*max_requests"):
        build_plan(book, rejected=["title"], strategy="exhaustive")
    assert len(build_plan(book)) == 10


@pytest.mark.parametrize("strategy", ["budget", "exhaustive"])
def test_curriculum_without_kept_terms_raises_user_error(strategy):
    with pytest.raises(UserError, match="nothing to write facts about"):
        build_plan([["a"]], rejected=["a", "title"], strategy=strategy)
