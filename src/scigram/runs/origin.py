"""The description of a node's inputs that is recorded in the lineage of its outputs."""

from collections import defaultdict
from typing import Any

from kedro.pipeline.node import Node

from scigram import __version__
from scigram.core.redaction import redact_secrets
from scigram.datasets.base import InputDataset, Origin, VersionedFile
from scigram.datasets.services import PromptDataset, ServiceDataset


def build_origin(node: Node, catalog: Any) -> Origin:
    """Return the settings of `node` and the versions of its input tables."""
    origin = describe_settings(node, catalog)
    for name in node.inputs:
        dataset = catalog.get(name)
        if isinstance(dataset, VersionedFile):
            origin.versions[name] = str(dataset.resolve_load_version())
    return origin


def describe_settings(node: Node, catalog: Any) -> Origin:
    """Return the origin of `node` without its input tables, which need not be saved yet."""
    inputs: dict[str, dict[str, Any]] = defaultdict(dict)
    for name in node.inputs:
        dataset = catalog.get(name)
        if not isinstance(dataset, VersionedFile):
            kind, value = _describe_input(name, dataset)
            inputs[kind][name.removeprefix("params:")] = value
    return Origin(node=node.short_name, scigram=__version__, **inputs)


def _describe_input(name: str, dataset: Any) -> tuple[str, Any]:
    if name.startswith("params:") or name == "parameters":
        return "options", redact_secrets(dataset.load(), name)
    if isinstance(dataset, ServiceDataset):
        return "services", redact_secrets(dataset.service.identity())
    if isinstance(dataset, PromptDataset):
        return "prompts", redact_secrets(
            {"values": dataset.values, "text": dataset.read_template()}
        )
    # Another package's dataset may describe itself by a connection string.
    settings = dataset.get_settings() if isinstance(dataset, InputDataset) else {}
    return "sources", redact_secrets({"type": type(dataset).__name__, **settings})
