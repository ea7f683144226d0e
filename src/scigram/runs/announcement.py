"""What a run logs before it starts: its inputs, the changed settings, and what it will rebuild."""

import logging
from itertools import groupby
from typing import Any

from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node

from scigram.datasets.base import OutputDataset, VersionedFile
from scigram.runs.changes import SettingChange
from scigram.runs.config import ConfigLoader
from scigram.runs.environments import flatten_keys
from scigram.runs.stages import get_stage, get_stage_index
from scigram.runs.takeover import MATERIALS

logger = logging.getLogger(__name__)


def log_configuration(config: ConfigLoader, pipeline: Pipeline) -> None:
    """Log the material that `pipeline` reads, and the settings of conf/local that do not apply."""
    settings = config["globals"]
    for key in ("curriculum", "papers", "figure_records"):
        if key in pipeline.inputs() and settings[key] is not None:
            suffix = " (the default)" if key in config.default_paths else ""
            logger.info("%s: %s%s", key, settings[key], suffix)
    logger.info("data_root: %s", settings["bucket"] or settings["data_root"])
    for kind, keys in config.overridden_keys.items():
        if keys:
            message = "conf/%s overrides the %s of conf/local: %s"
            logger.warning(message, config.env, kind, ", ".join(keys))
    if config.runtime_params:
        keys = list(flatten_keys(config.runtime_params))
        logger.info("For this run only, unless you put it in conf/local: %s", ", ".join(keys))


def log_setting_changes(changes: list[SettingChange]) -> None:
    if changes:
        lines = "".join(f"\n    {change}" for change in changes)
        logger.warning("Settings changed since the saved tables were made:%s", lines)
    if any(change.key in MATERIALS for change in changes):
        logger.warning("An export of other material is kept, with -previous-N added to its name")


def log_outdated_nodes(
    requested: Pipeline, needed: Pipeline, reasons: dict[Node, str], catalog: Any
) -> None:
    """Log the nodes in `reasons` by stage, and the saved results that they will supersede."""
    upstream = sorted(set(reasons) - set(requested.nodes), key=get_stage_index)
    if upstream:
        stages = dict.fromkeys(map(get_stage, upstream))
        logger.info("Building missing or outdated inputs first, from: %s", ", ".join(stages))
    node_count = len(needed.nodes)
    logger.info("%d of %d nodes are up to date", node_count - len(reasons), node_count)
    nodes = sorted(reasons, key=get_stage_index)
    for stage, stage_nodes in groupby(nodes, get_stage):
        first, *rest = stage_nodes
        logger.info("  [%s] %d to run, as %s", stage, 1 + len(rest), reasons[first])
    outputs = {name: catalog.get(name) for node in nodes for name in node.outputs}
    results = [name for name, dataset in outputs.items() if _is_saved_result(dataset)]
    if results:
        logger.info("It will rebuild: %s", ", ".join(results))
    for name, dataset in outputs.items():
        lineage = dataset.read_lineage() if isinstance(dataset, VersionedFile) else None
        if lineage and (lineage.edit_of or lineage.made_from is None):
            message = "Your edit of `%s` is superseded by this run. It stays as version %s."
            logger.warning(message, name, dataset.resolve_load_version())


def _is_saved_result(dataset: Any) -> bool:
    """Return True if `dataset` exists, and is one that the closing summary shows."""
    metadata = getattr(dataset, "metadata", None) or {}
    return (
        isinstance(dataset, OutputDataset)
        and "summary" in metadata
        and dataset.read_lineage() is not None
    )
