import json
import sys
from pathlib import Path

import psutil
import pytest
from kedro.framework.hooks.manager import _create_hook_manager
from kedro.io import DataCatalog, Version
from kedro.io.core import generate_timestamp
from kedro.pipeline import Node, Pipeline
from kedro.runner import SequentialRunner

from scigram.core.errors import UserError
from scigram.core.options import Sampling
from scigram.datasets import JSONDataset, ServiceDataset
from scigram.protocols.models import ChatRequest
from scigram.runs.runner import IncrementalRunner
from scigram.services.vllm_chat import VllmChat


def generate_text(model, prompt="Hello"):
    return model.generate([ChatRequest(prompt, Sampling(max_tokens=5))], "")[0].text


@pytest.fixture
def read_starts(tmp_path, monkeypatch):
    (path := tmp_path / "starts").touch()
    monkeypatch.setenv("STARTS", str(path))
    return lambda: [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture
def get_liveness(read_starts):
    return lambda: [psutil.pid_exists(start["pid"]) for start in read_starts()]


@pytest.fixture
def make_dataset(tmp_path, model_directory, read_starts):
    program, script = tmp_path / "vllm", Path(__file__).with_name("chat_server.py")
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{script}" "$@"\n')
    program.chmod(0o755)
    datasets = []

    def make_vllm_dataset(**settings):
        defaults = {
            "model": model_directory,
            "executable": str(program),
            "retries": {"backoff": 0.1},
        }
        service = f"{VllmChat.__module__}.VllmChat"
        datasets.append(ServiceDataset(service, data_root=tmp_path, **defaults | settings))
        return datasets[-1]

    yield make_vllm_dataset
    for dataset in datasets:
        dataset.release()


@pytest.fixture
def make_vllm_chat(make_dataset):
    return lambda **settings: make_dataset(**settings).load()


@pytest.fixture
def run_nodes(tmp_path):
    def run_nodes_in_order(node_specs, **entries):
        """Run a node for each (catalog entry name, function) in `node_specs`, in order."""
        nodes, outputs, version = [], {}, Version(None, generate_timestamp())
        for number, (name, work) in enumerate(node_specs):
            inputs = [name, *list(outputs)[-1:]]
            outputs[f"out{number}"] = JSONDataset(str(tmp_path / f"{number}.json"), version)
            nodes.append(Node(work, inputs, f"out{number}", name=f"step{number}"))
        runner = IncrementalRunner(SequentialRunner(), Pipeline(nodes))
        runner.run(Pipeline(nodes), DataCatalog(entries | outputs), _create_hook_manager())

    return run_nodes_in_order


def make_prompt_node(prompt):
    return lambda model, *_: {"text": generate_text(model, prompt)}


def test_server_runs_from_first_uncached_request_until_release(make_vllm_chat, get_liveness):
    model = make_vllm_chat()
    model.identity(), model.check_available()
    assert get_liveness() == []
    response = generate_text(model)
    assert get_liveness() == [True]
    model.release()
    assert generate_text(model) == response
    assert get_liveness() == [False]


def test_server_binds_to_loopback_and_disables_telemetry(make_vllm_chat, read_starts):
    generate_text(make_vllm_chat())
    (start,) = read_starts()
    assert start["words"][-4:-2] == ["--host", "127.0.0.1"]
    assert start["env"]["VLLM_NO_USAGE_STATS"] == "1"
    assert start["env"]["VLLM_API_KEY"] not in str(start["words"])
    with pytest.raises(UserError, match="Take host out"):
        make_vllm_chat(arguments={"--host": "example"})


def test_equal_entries_share_a_server_and_different_entry_replaces_it(make_vllm_chat, get_liveness):
    generate_text(make_vllm_chat(), "a"), generate_text(make_vllm_chat(), "b")
    assert get_liveness() == [True]
    generate_text(make_vllm_chat(arguments={"quantization": "fp8"}))
    assert get_liveness() == [False, True]


def test_capacity_arguments_do_not_change_identity(make_vllm_chat):
    assert (
        make_vllm_chat().identity()
        == make_vllm_chat(arguments={"gpu-memory-utilization": 0.5}).identity()
    )


def test_startup_failure_error_includes_the_log(make_vllm_chat):
    with pytest.raises(UserError, match=r"(?s)exit code 1.*not enough GPU memory"):
        generate_text(make_vllm_chat(arguments={"fail": True}))


def test_server_is_stopped_after_start_timeout(make_vllm_chat, get_liveness):
    with pytest.raises(UserError, match="start_timeout"):
        generate_text(make_vllm_chat(arguments={"hang": True}, start_timeout=0.7))
    assert not any(get_liveness())


def test_crash_error_includes_the_log_and_next_request_restarts_server(
    make_vllm_chat, get_liveness
):
    model = make_vllm_chat()
    with pytest.raises(UserError, match=r"(?s)exit code 9.*CUDA error"):
        generate_text(model, "crash")
    assert generate_text(model)
    assert get_liveness() == [False, True]


def test_teacher_and_verifier_share_one_vllm_server(run_nodes, make_dataset, get_liveness):
    node_specs = [("teacher", make_prompt_node("a")), ("verifier", make_prompt_node("b"))]
    run_nodes(node_specs, teacher=make_dataset(), verifier=make_dataset())
    assert get_liveness() == [False]


def test_server_is_stopped_while_a_model_runs_in_process(
    run_nodes, make_dataset, get_liveness, tmp_path, tiny_model
):
    seen = []
    local = "scigram.services.local_chat.LocalChat"
    student = ServiceDataset(local, data_root=tmp_path, model=str(tiny_model("llama")))
    liveness_node = ("student", lambda *_: seen.extend(get_liveness()) or {})
    run_nodes(
        [("teacher", make_prompt_node("a")), liveness_node, ("teacher", make_prompt_node("b"))],
        teacher=make_dataset(),
        student=student,
    )
    assert seen == [False]
    assert get_liveness() == [False, False]


def test_failed_run_stops_the_server(run_nodes, make_dataset, get_liveness):
    with pytest.raises(ZeroDivisionError):
        run_nodes(
            [("teacher", make_prompt_node("a")), ("teacher", lambda *_: 1 / 0)],
            teacher=make_dataset(),
        )
    assert get_liveness() == [False]


def test_missing_vllm_is_reported_before_any_node_unless_none_needs_it(
    run_nodes, make_dataset, get_liveness
):
    node_specs = [("writer", make_prompt_node("a")), ("teacher", make_prompt_node("b"))]
    with pytest.raises(UserError, match=r"pip install -e '.\[vllm\]'"):
        run_nodes(node_specs, writer=make_dataset(), teacher=make_dataset(executable="absent-vllm"))
    assert get_liveness() == []
    run_nodes(node_specs, writer=make_dataset(), teacher=make_dataset())
    run_nodes(node_specs, writer=make_dataset(), teacher=make_dataset(executable="absent-vllm"))
