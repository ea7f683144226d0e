"""conf/gpu and conf/paper resolve, without a model or the network."""

import socket
from pathlib import Path

import pytest
from kedro.framework.project import configure_project, pipelines
from kedro.io import DataCatalog
from kedro.pipeline import Pipeline

from scigram.datasets import ServiceDataset
from scigram.protocols.models import ChoiceRequest
from scigram.runs.config import ConfigLoader
from scigram.runs.parameters import check_parameters
from scigram.services.student import Student
from scigram.services.vllm_chat import VllmChat
from scigram.settings import CONFIG_LOADER_ARGS

CONF = Path(__file__).parents[2] / "conf"
ENVIRONMENTS = pytest.mark.parametrize("env", ["gpu", "paper"])


@pytest.fixture
def config(tmp_path, monkeypatch):
    for name in ("connect", "connect_ex"):
        monkeypatch.setattr(socket.socket, name, lambda *_: pytest.fail("used the network"))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("used the network"))
    runtime = {"data_root": str(tmp_path)}
    arguments = CONFIG_LOADER_ARGS | {"default_run_env": "base"}  # not the developer's conf/local
    return lambda env: ConfigLoader(str(CONF), env, runtime_params=runtime, **arguments)


@pytest.fixture(scope="module")
def all_pipelines():
    configure_project("scigram")
    return sum(pipelines.values(), Pipeline([]))


def load_services(loader):
    catalog = DataCatalog.from_config(loader["catalog"])
    datasets = {name: catalog.get(name) for name in loader["catalog"]}
    return {name: d.service for name, d in datasets.items() if isinstance(d, ServiceDataset)}


@ENVIRONMENTS
def test_environment_parameters_are_valid(config, all_pipelines, env):
    loader = config(env)
    check_parameters(loader["parameters"], all_pipelines, loader["globals"], loader.runtime_params)
    assert loader["parameters"].keys() == config("base")["parameters"].keys()


@ENVIRONMENTS
def test_environment_catalog_resolves_and_only_overrides_entries(config, env):
    assert config(env)["catalog"].keys() == config("base")["catalog"].keys()
    loaded_services = load_services(config(env))
    assert all(
        isinstance(loaded_services[name], VllmChat)
        for name in ("fact_writer", "teacher", "verifier")
    )
    assert (
        loaded_services["teacher"].get_large_model_id()
        == loaded_services["verifier"].get_large_model_id()
    )
    assert loaded_services["image_search"].enabled
    assert not [name for name, service in loaded_services.items() if "engine" in vars(service)]


def test_paper_environment_disables_gates_that_gpu_enables(config):
    def get_gate_flags(env):
        facts, synthesis = (config(env)["parameters"][name] for name in ("facts", "synthesis"))
        return {
            synthesis["checks"]["key"],
            synthesis["checks"]["blind"],
            synthesis["labels"]["enabled"],
            synthesis["question_gates"]["distinct_options"],
            facts["checking"]["enabled"],
            config(env)["parameters"]["retrieval"]["kinds"]["min_probability"] > 0,
        }

    assert (get_gate_flags("gpu"), get_gate_flags("paper")) == ({True}, {False})


def test_paper_environment_disables_prompt_context(config):
    assert not any(config("paper")["parameters"]["synthesis"]["hints"].values())


def test_paper_environment_keeps_every_image_kind(config):
    kinds = load_services(config("paper"))["diagram_classifier"].probe.kinds
    assert set(config("paper")["parameters"]["retrieval"]["kinds"]["keep"]) == set(kinds)


def test_student_passes_tile_grids_to_its_model(tiny_model, noise_images, tmp_path):
    directory, grids = str(tiny_model("onevision")), [[32, 96], [96, 32]]
    student = Student(
        data_root=tmp_path, model=directory, image_options={"image_grid_pinpoints": grids}
    )
    (probabilities,) = student.choose([ChoiceRequest("Which?", ("a", "b"), noise_images[0])], "")
    assert sum(probabilities) == pytest.approx(1)
