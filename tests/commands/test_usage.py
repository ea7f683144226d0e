import pytest
from kedro.io import DatasetError
from kedro.pipeline import Node, Pipeline

from scigram.protocols.models import ChoiceProbabilities, ChoiceRequest
from scigram.runs.usage import USAGE_FILE, read_usage
from scigram.services import chat


def read_describe_usage(harness):
    usage = read_usage(harness.root).set_index("node")
    return usage.loc["describe", ["requests", "journalled", "prompt_tokens", "finished"]].tolist()


def test_usage_accumulates_across_runs_and_skips_a_truncated_line(harness):
    assert {"stage", "node", "seconds", "tokens"} <= set(read_usage(harness.root).columns)
    harness.run_pipeline()
    assert read_describe_usage(harness) == [4, 0, 40, 1]
    words = harness.create_catalog().load("checked")
    assert read_usage(harness.root).set_index("node").loc["describe", "tokens"] == 40 + len(words)
    with (harness.root / USAGE_FILE).open("a") as file:
        file.write('\n{"format_version": 1, "ru')
    harness.diagram_count = 6
    harness.run_pipeline()
    assert read_describe_usage(harness) == [6, 4, 60, 2]
    assert read_usage(harness.root, ["stage"])["stage"].tolist() == ["retrieval", "synthesis"]


def test_usage_names_a_node_without_its_namespace(harness):
    options = {"namespace": "synthesis", "prefix_datasets_with_namespace": False}
    harness.nodes = Pipeline(harness.nodes, **options).nodes
    harness.run_pipeline()
    assert read_describe_usage(harness) == [4, 0, 40, 1]


def test_run_logs_its_uncached_and_journalled_request_counts(harness, caplog):
    caplog.set_level("INFO", "scigram")
    for harness.diagram_count in (4, 6):
        harness.run_pipeline()
    harness.run_pipeline()
    messages = [line for line in caplog.messages if line.startswith("Requests in this run")]
    runs = read_usage(harness.root, ["run"])[["requests", "journalled"]].to_numpy().tolist()
    assert len(runs) == 2 and all(runs[1])
    assert messages == [
        f"Requests in this run: {a} new, {b} journalled" for a, b in [*runs, (0, 0)]
    ]


def test_usage_includes_the_requests_of_a_failed_node(harness):
    harness.diagram_count, harness.prompts["first"] = 9, "fail {{ n }}"
    with pytest.raises(RuntimeError):
        harness.run_pipeline()
    assert read_describe_usage(harness) == [5, 0, 50, 0]


def test_a_node_has_finished_only_once_its_outputs_are_saved(harness):
    harness.nodes = [Node(lambda _: "no table", "params:count", "broken", name="describe")]
    with pytest.raises(DatasetError):
        harness.run_pipeline()
    assert read_describe_usage(harness) == [0, 0, 0, 0]


def test_probabilities_journalled_as_a_bare_list_are_still_read(tmp_path, monkeypatch):
    class FixedProbabilityChat(chat.ChatService):
        def score_choices(self, requests):
            yield dict.fromkeys(requests, ChoiceProbabilities([0.25, 0.75], prompt_tokens=7))

    model = FixedProbabilityChat(data_root=tmp_path)
    old, new = (ChoiceRequest(prompt, ("A", "B")) for prompt in "xy")
    with monkeypatch.context() as patch:
        patch.setattr(chat, "_serialize_probabilities", lambda _: b"[0.5,0.5]")
        model.choose([old], "")
    assert model.choose([old, new], "") == [[0.5, 0.5], [0.25, 0.75]]
    assert model.count_used_tokens(
        [b"[0.5,0.5]", chat._serialize_probabilities(ChoiceProbabilities([1.0], 7))]
    ) == (7, 0)
