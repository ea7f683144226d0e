from scigram.runs.changes import find_setting_changes


def test_changed_parameter_model_and_prompt_are_listed_with_both_values(harness):
    harness.settings = {"extra_body": {"top_k": 1, "api_key": "first"}}
    harness.run_pipeline()
    assert find_setting_changes(harness.nodes, harness.create_catalog()) == []
    harness.max_diagrams, harness.settings = 2, {"extra_body": {"top_k": 5, "api_key": "second"}}
    harness.prompts["second"] = "verify {{ n }}"
    assert list(map(str, find_setting_changes(harness.nodes, harness.create_catalog()))) == [
        "synthesis.hints.max_diagrams: null -> 2",
        "model.extra_body.top_k: 1 -> 5",
        "second: its text changed\n      - check {{ n }}\n      + verify {{ n }}",
    ]
