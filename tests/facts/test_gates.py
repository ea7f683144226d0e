import json

import pandas as pd
import pytest

from scigram.core.errors import UserError
from scigram.pipelines.facts.filtering import screen_facts
from scigram.pipelines.facts.options import CheckingOptions, FilterOptions, SelectionOptions
from scigram.pipelines.facts.schemas import Drafts, Facts, Support
from scigram.pipelines.facts.selection import check_facts, select_facts
from scigram.text.words import mentions_term

COMBINATIONS = pd.DataFrame(
    {
        "combination_id": [7],
        "topic_id": [3],
        "sentence_id": [5],
        "terms": [["leaf", "guard cell"]],
        "passage": ["Leaves make sugar. Guard cells close a stoma."],
    }
)
TERMS = pd.DataFrame({"term": ["leaf", "guard cell"], "rejected": None})


class FakeChecker:
    def support(self, pairs):
        return [0.9 if fact in passage else 0.1 for passage, fact in pairs]


def format_response(*facts):
    return "\n".join(json.dumps({"fact": fact}) for fact in facts)


def screen_response(response, finished=True, min_terms=1):
    replies = pd.DataFrame({"combination_id": [7], "reply": [response], "finished": [finished]})
    options = FilterOptions(min_words=3, max_words=10, min_terms=min_terms)
    return Drafts.validate(screen_facts(replies, COMBINATIONS, options))


def run_selection(response, enabled=True):
    drafts = screen_response(response)
    support = check_facts(drafts, COMBINATIONS, FakeChecker(), CheckingOptions(enabled=enabled))
    options = SelectionOptions(min_support=0.5, near_repeats=True)
    facts = select_facts(drafts, Support.validate(support), COMBINATIONS, TERMS, options)
    return Facts.validate(facts)


def list_reasons(table):
    return table["rejected"].fillna("kept").tolist()


@pytest.mark.parametrize(
    ("fact", "reason"),
    [
        ("Leaves make sugar.", "kept"),
        ("A leaf is 0.2 mm thick.", "kept"),
        ("E. coli can live on a leaf.", "kept"),
        ("Green leaf.", "too_short"),
        ("What does a leaf do?", "malformed"),
        ("A leaf is green. Roots are white.", "malformed"),
        ("A leaf is a very flat and very thin and very green organ.", "too_long"),
        ("They grow on a leaf.", "not_self_contained"),
        ("The passage describes a leaf.", "not_self_contained"),
        ("A leaflet is a small part.", "off_term"),
    ],
)
def test_each_rule_sets_its_rejection_reason(fact, reason):
    assert list_reasons(screen_response(format_response(fact))) == [reason]


def test_truncated_response_rejects_only_incomplete_line():
    complete_line = format_response("Leaves make sugar.")
    assert list_reasons(
        screen_response(complete_line + '\n{"fact": "A leaf is', finished=False)
    ) == ["kept", "cut_off"]
    assert list_reasons(screen_response(complete_line, finished=False)) == ["kept"]


@pytest.mark.parametrize(
    "response", ["", "Leaves make sugar.", '{"fact": 3}', '["A leaf is green."]']
)
def test_response_in_wrong_format_is_rejected_as_malformed(response):
    assert list_reasons(screen_response(response)) == ["malformed"]


def test_code_fences_and_list_brackets_are_ignored():
    response = f"```json\n[\n  {format_response('Leaves make sugar.')},\r\n\n]\n```"
    assert screen_response(response)["text"].tolist() == ["Leaves make sugar."]


def test_min_terms_rejects_facts_with_fewer_terms():
    response = format_response("Leaves make sugar.", "Leaves have guard cells.")
    assert list_reasons(screen_response(response, min_terms=2)) == ["off_term", "kept"]


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("Mitochondria release energy", "mitochondrion"),
        ("Stomata open", "stoma"),
        ("Cell bodies swell", "cell body"),
        ("X rays pass", "x-ray"),
        ("The Earth’s crust is thin", "earth crust"),
        ("Na+ enters", "Na+"),
    ],
)
def test_term_matches_inflected_forms(text, term):
    assert mentions_term(text, term)


def test_only_screened_facts_are_checked_and_every_row_keeps_its_source():
    facts = run_selection(
        format_response("Leaves make sugar.", "Leaves make salt.", "No.", "Leaves make sugar.")
    )
    assert list_reasons(facts) == ["kept", "unsupported", "too_short", "repeated"]
    assert facts["support"].isna().tolist() == [False, False, True, False]
    assert facts[["topic_id", "sentence_id"]].drop_duplicates().values.tolist() == [[3, 5]]


def test_checker_can_be_disabled():
    assert list_reasons(run_selection(format_response("Leaves make salt."), enabled=False)) == [
        "kept"
    ]


@pytest.mark.parametrize(("fact", "reason"), [("Leaves eat.", "too_sh"), ("A leaf eats.", "unsup")])
def test_rejecting_every_fact_raises_error_with_reasons(fact, reason):
    with pytest.raises(UserError, match=rf"Every fact was rejected \({reason}"):
        run_selection(format_response(fact))
