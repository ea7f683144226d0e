import logging
import re
from pathlib import Path

import pandas as pd
import yaml

from scigram.pipelines.facts.options import WritingOptions
from scigram.pipelines.facts.writing import build_fact_requests, estimate_cost, write_facts
from scigram.protocols.models import ChatResponse
from scigram.services.prompt import PromptTemplate

CONF = Path(__file__).parents[2] / "conf/base"
DEFAULTS = yaml.safe_load((CONF / "parameters_facts.yml").read_text())["facts"]["writing"]
PROMPT = PromptTemplate(
    CONF / "prompts/fact.txt",
    yaml.safe_load((CONF / "catalog_facts.yml").read_text())["fact_prompt"]["variables"],
    {"level": "first-year", "field": "nursing"},
)
COMBINATIONS = pd.DataFrame(
    {
        "combination_id": [0, 1],
        "terms": [["aorta", "artery"], ["vein"]],
        "title": "Vessels",
        "passage": ["The aorta is the largest artery.", "A vein has {{ valves }}."],
    }
)


def build_requests(combinations=COMBINATIONS, **overrides):
    return list(build_fact_requests(combinations, PROMPT, WritingOptions(**DEFAULTS | overrides)))


def test_prompt_contains_audience_terms_and_passage():
    first, second = build_requests()
    for part in ("first-year nursing", "aorta, artery", "The aorta is the largest artery."):
        assert part in first.prompt
    assert "{{ valves }}" in second.prompt


def test_paper_settings_omit_passage_and_regex():
    first, _ = build_requests(show_passage=False, constrain=False, facts_per_request=50)
    assert "passage" not in first.prompt.lower()
    assert "largest" not in first.prompt
    assert "50" in first.prompt
    assert first.regex is None


def test_requests_do_not_depend_on_row_ids():
    assert build_requests(COMBINATIONS.tail(1).assign(combination_id=99)) == build_requests()[1:]


def test_regex_matches_requested_number_of_single_sentences():
    regex = build_requests(facts_per_request=2)[1].regex
    line = '{"fact": "A vein is 0.5 cm wide."}'
    assert re.fullmatch(regex, f"{line}\n{line}")
    assert not re.fullmatch(regex, f"{line}\n{line}\n{line}")
    assert not re.fullmatch(regex, line + '\n{"fact": "A vein is blue. It is long."}')


def test_cost_is_logged_before_generation(caplog):
    options = WritingOptions(**DEFAULTS | {"sampling": {"max_tokens": 700}})

    class FakeWriter:
        def generate(self, requests, task):
            assert "2 requests for facts can cost at most 1,400 tokens of output" in caplog.text
            return [ChatResponse(request.prompt[-4:], True, 1) for request in requests]

    with caplog.at_level(logging.INFO):
        responses = write_facts(COMBINATIONS, PROMPT, FakeWriter(), options)
    assert responses["reply"].tolist() == [request.prompt[-4:] for request in build_requests()]
    assert estimate_cost(COMBINATIONS, PROMPT, options)["max_output_tokens"] == 1400
