"""The lifetimes of a run's services."""

from collections import Counter
from collections.abc import Collection, Hashable
from pathlib import Path
from typing import Any

from kedro.pipeline.node import Node

from scigram.datasets.services import ServiceDataset
from scigram.services.base import Service


def get_data_root(catalog: Any) -> Path | None:
    """Return the `data_root` of the image store, as a catalog has no globals."""
    return catalog.get("image_store").service.data_root if "image_store" in catalog else None


class ServiceSchedule:
    """Tracks each service's resource: a large model, which others may share, or else itself."""

    def __init__(self, nodes: Collection[Node], catalog: Any) -> None:
        """`nodes` are those that will run."""
        self.services = _collect_services(nodes, catalog)
        self._resources = {
            name: service.get_large_model_id() or id(service)
            for name, service in self.services.items()
        }
        self._large_models = {service.get_large_model_id() for service in self.services.values()}
        self._remaining_uses = Counter(
            resource for node in nodes for resource in self._get_resources(node)
        )
        self._acquired: set[Hashable] = set()

    def check_services(self) -> None:
        for service in self.services.values():
            service.check_available()

    def acquire_for_node(self, node: Node) -> None:
        """Acquire the resources of `node`. A large model evicts idle services, which can reload."""
        needed = self._get_resources(node)
        if needed & self._large_models:
            self._release_resources(self._acquired - needed)
        self._acquired |= needed

    def release_after_node(self, node: Node) -> None:
        self._remaining_uses.subtract(self._get_resources(node))
        self._release_resources({key for key in self._acquired if not self._remaining_uses[key]})

    def release_services(self) -> None:
        self._release_resources(set(self._acquired))

    def _get_resources(self, node: Node) -> set[Hashable]:
        return {self._resources[name] for name in node.inputs if name in self._resources}

    def _release_resources(self, idle: set[Hashable]) -> None:
        self._acquired -= idle
        for name, service in self.services.items():
            if self._resources[name] in idle:
                service.release()


def _collect_services(nodes: Collection[Node], catalog: Any) -> dict[str, Service]:
    """Return the services of `nodes` by name. Equal entries share one handle, and so one model."""
    services: dict[str, Service] = {}
    for name in dict.fromkeys(name for node in nodes for name in node.inputs):
        dataset = catalog.get(name)
        if isinstance(dataset, ServiceDataset):
            duplicates = (other for other in services.values() if other == dataset.service)
            services[name] = dataset.service = next(duplicates, dataset.service)
    return services
