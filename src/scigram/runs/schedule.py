"""The nodes that a run executes, with the reason for each."""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from kedro.pipeline import Node, Pipeline

from scigram.core.errors import UserError
from scigram.datasets.base import OutputDataset, VersionedFile
from scigram.runs.freshness import Freshness
from scigram.runs.inputs import check_catalog_entries, format_names

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Schedule:
    requested: Pipeline
    needed: Pipeline  # `requested`, with the upstream nodes that the run keeps up to date
    reasons: dict[Node, str]  # the nodes to execute
    freshness: Freshness
    has_outdated_inputs: bool = False


def schedule_outdated_nodes(
    requested: Pipeline, all_nodes: Pipeline, catalog: Any, forced_names: Collection[str] = ()
) -> Schedule:
    """Return the schedule of the missing or outdated nodes in and upstream of `requested`.

    The nodes in `forced_names` and their descendants are scheduled even if they are up to date.
    """
    freshness = Freshness(catalog)
    forced = requested.from_nodes(*forced_names) if forced_names else Pipeline([])
    user_tables = {}
    for node in set(all_nodes.nodes) - set(forced.nodes):
        table = _find_user_table(node, catalog, include_edits=bool(forced_names))
        if table:
            user_tables[node] = table
    skipped = Pipeline(user_tables)
    needed = freshness.add_upstream_nodes(requested - skipped, all_nodes - skipped)
    for node, table in user_tables.items():
        if node in requested.nodes or table in needed.inputs():
            message = "Using the `%s` that you saved. To rebuild it, run with --nodes=%s"
            logger.warning(message, table, node.name)
    check_catalog_entries(needed, catalog)
    reasons = freshness.find_outdated_nodes(needed)
    if forced_names:
        for node in needed.from_nodes(*forced_names).nodes:
            reasons.setdefault(node, "requested")
    return Schedule(requested, needed, reasons, freshness)


def schedule_all_nodes(requested: Pipeline, all_nodes: Pipeline, catalog: Any) -> Schedule:
    """Return the schedule of exactly the nodes in `requested`, as Kedro's own session runs them."""
    check_catalog_entries(requested, catalog)
    missing = [name for name in sorted(requested.inputs()) if _is_missing(catalog.get(name))]
    advice = "`kedro run` and `scigram.runs.session.Session` build missing or outdated inputs."
    if missing:
        raise UserError(f"The inputs {format_names(missing)} are not built yet. {advice}")
    names = [node.name for node in requested.nodes]
    schedule = schedule_outdated_nodes(requested, all_nodes, catalog, names)
    outdated_outputs = {name for node in schedule.reasons for name in node.outputs}
    outdated = sorted(outdated_outputs & requested.inputs())
    if outdated:
        logger.warning("The inputs %s are outdated. %s", format_names(outdated), advice)
    reasons = {node: schedule.reasons[node] for node in requested.nodes}
    return Schedule(requested, requested, reasons, schedule.freshness, bool(outdated))


def _find_user_table(node: Node, catalog: Any, include_edits: bool) -> str | None:
    """Return an output of `node` that the user saved, unless another output has to be built.

    An edit has the input fingerprints of the version that it replaced. A new table has none.
    """
    for name in node.outputs:
        dataset = catalog.get(name)
        lineage = dataset.read_lineage() if isinstance(dataset, VersionedFile) else None
        if lineage and (lineage.made_from is None or (include_edits and lineage.edit_of)):
            is_incomplete = any(_is_missing(catalog.get(output)) for output in node.outputs)
            return None if is_incomplete else name
    return None


def _is_missing(dataset: Any) -> bool:
    return isinstance(dataset, OutputDataset) and dataset.read_verified_lineage() is None
