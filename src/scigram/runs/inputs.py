"""Checks of a run's catalog entries and input files, before any model request."""

from collections.abc import Iterable
from typing import Any

from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node

from scigram.core.errors import UserError
from scigram.core.progress import suppress_logs
from scigram.datasets.base import InputDataset
from scigram.datasets.services import ServiceDataset
from scigram.runs.config import NEW_CONF_HINT
from scigram.runs.stages import OTHER_STAGE, StageOrderedPipeline, get_stage
from scigram.services.image_store import ImageStore

MAX_LISTED_NAMES = 6


def check_catalog_entries(pipeline: Pipeline, catalog: Any) -> None:
    """Raise UserError if conf/ lacks a catalog entry or a parameter block that `pipeline` uses.

    The outputs of a user's own nodes need no entry: Kedro holds them in memory.
    """
    user_nodes = [node for node in pipeline.nodes if get_stage(node) == OTHER_STAGE]
    required = pipeline.datasets() - {name for node in user_nodes for name in node.outputs}
    missing = sorted(name for name in required if catalog.get(name) is None)
    parameters = [name.removeprefix("params:") for name in missing if name.startswith("params:")]
    entries = [name for name in missing if not name.startswith("params:")]
    problems = []
    if entries:
        problems.append(f"The catalog has no entry {format_names(entries)}.")
    if parameters:
        problems.append(f"The parameters have no {format_names(parameters)}.")
    if problems:
        raise UserError(" ".join([*problems, NEW_CONF_HINT]))


def check_input_files(nodes: Iterable[Node], catalog: Any) -> None:
    """Raise UserError if an input that `nodes` would read after a model request is unreadable."""
    visited: set[str] = set()
    after_requests = False
    for node in StageOrderedPipeline(nodes).nodes:
        datasets = {name: catalog.get(name) for name in node.inputs if name not in visited}
        visited.update(datasets)
        # An earlier input fails in its own node, and a large book is not parsed twice.
        for dataset in datasets.values() if after_requests else ():
            if isinstance(dataset, InputDataset):
                with suppress_logs("scigram"):  # the node logs the warnings when it loads
                    dataset.check_readable()
        after_requests = after_requests or any(map(_makes_requests, datasets.values()))


def _makes_requests(dataset: Any) -> bool:
    return isinstance(dataset, ServiceDataset) and not isinstance(dataset.service, ImageStore)


def format_names(names: list[str]) -> str:
    listed = ", ".join(f"`{name}`" for name in names[:MAX_LISTED_NAMES])
    unlisted_count = len(names) - MAX_LISTED_NAMES
    return f"{listed} and {unlisted_count} more" if unlisted_count > 0 else listed
