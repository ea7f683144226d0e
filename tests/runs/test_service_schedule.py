from functools import cached_property

from kedro.io import DataCatalog
from kedro.pipeline import Node

from scigram.datasets import ServiceDataset
from scigram.runs.services import ServiceSchedule
from scigram.services.base import Service


class FakeModel(Service):
    name: str

    def get_large_model_id(self):
        return self.name if self.name.startswith("large") else None

    @cached_property
    def engine(self):
        return self.name


def test_service_is_released_after_its_last_node_or_evicted_by_a_large_model(tmp_path):
    models = {"writer": "large a", "checker": "small", "teacher": "large b", "verifier": "large b"}
    catalog = DataCatalog()
    for entry, name in models.items():
        catalog[entry] = ServiceDataset(f"{__name__}.FakeModel", data_root=tmp_path, name=name)
    order = ["writer", "checker", "teacher", "checker", "verifier", "writer"]
    nodes = [
        Node(lambda model: model, entry, f"output{index}") for index, entry in enumerate(order)
    ]
    schedule, loaded = ServiceSchedule(nodes, catalog), []
    assert catalog.load("teacher") is catalog.load("verifier")

    for node, entry in zip(nodes, order, strict=True):
        schedule.acquire_for_node(node)
        assert catalog.load(entry).engine
        loaded.append({vars(catalog.load(other)).get("engine") for other in models} - {None})
        schedule.release_after_node(node)

    assert loaded == [
        {"large a"},
        {"large a", "small"},
        {"large b"},
        {"large b", "small"},
        {"large b"},
        {"large a"},
    ]
    assert "engine" not in vars(catalog.load("writer"))
