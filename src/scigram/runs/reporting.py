"""Finds the saved tables of a catalog, and writes the report on them."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from kedro.io import DatasetError
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node

from scigram.core.errors import UserError
from scigram.core.hashing import compute_digest
from scigram.datasets.base import Lineage, VersionedFile
from scigram.datasets.report_page import ReportDataset
from scigram.report.page import compute_fingerprint, render_report
from scigram.report.tables import Table, Tables
from scigram.runs.freshness import Freshness
from scigram.runs.stages import StageOrderedPipeline, get_stage, get_stage_index
from scigram.runs.usage import read_usage
from scigram.services.image_store import ImageStore

logger = logging.getLogger(__name__)


def write_report(catalog: Any, all_nodes: Pipeline, fresh: Pipeline | None = None) -> Path | None:
    """Write the report on the saved outputs of `all_nodes`, and return its path or None.

    The nodes of `fresh` are known to be up to date. An error is logged and never raised, since the
    run's outputs are already saved.
    """
    report = None
    try:
        if report := catalog.get("report"):
            _update_report(report, find_tables(catalog, all_nodes, fresh))
            return report.options.path
    except Exception as error:
        cause = error.__cause__ if isinstance(error, DatasetError) else None
        logger.warning("The report could not be written: %r", cause or error)
        logger.debug("Traceback of the report's error", exc_info=True)
        if report:
            with suppress(OSError):  # the outdated page must not appear to be current
                report.options.path.unlink()
    return None


def _update_report(report: ReportDataset, tables: Tables) -> None:
    options = report.options
    usage = read_usage(options.data_root)
    fingerprint = compute_digest(compute_fingerprint(tables, usage), options)
    if not report.has_fingerprint(fingerprint):
        image_store = ImageStore(data_root=options.data_root)
        settings = options.model_dump(exclude={"path"})
        report.save(render_report(tables, usage, image_store, fingerprint, **settings))


def find_tables(catalog: Any, all_nodes: Pipeline, fresh: Pipeline | None) -> Tables:
    """Return the saved outputs of `all_nodes` by name, in stage order."""
    freshness = Freshness(catalog)
    fresh_names = {node.name for node in fresh.nodes} if fresh else set()
    tables: dict[str, Table] = {}
    contents: dict[str, str] = {}
    nodes = StageOrderedPipeline(all_nodes.nodes).nodes
    for node in nodes:
        saved_outputs = list(_list_saved_outputs(node, catalog))
        if not saved_outputs:
            continue
        inputs = [tables[name] for name in node.inputs if name in tables]
        outdated = None
        if node.name not in fresh_names:
            outdated = _find_outdated_reason(node, inputs, catalog, freshness)
        for name, dataset, lineage in saved_outputs:
            is_synchronized = _is_synchronized(lineage, inputs, contents)
            contents[name] = lineage.content
            tables[name] = Table(
                name=name,
                stage=get_stage(node),
                roles=(dataset.metadata or {}).get("summary", []),
                path=dataset.path,
                row_count=lineage.rows or 0,
                rejected_counts=lineage.rejected,
                outdated="--load-versions named that version" if dataset.pinned else outdated,
                is_synchronized=is_synchronized,
                options=_merge_options(lineage, inputs if is_synchronized else []),
            )
    names = (name for node in sorted(nodes, key=get_stage_index) for name in node.outputs)
    return {name: tables[name] for name in names if name in tables}


def _list_saved_outputs(node: Node, catalog: Any) -> Iterator[tuple[str, VersionedFile, Lineage]]:
    for name in node.outputs:
        dataset = catalog.get(name)
        if isinstance(dataset, VersionedFile) and (lineage := dataset.read_lineage()):
            yield name, dataset, lineage


def _find_outdated_reason(
    node: Node, inputs: list[Table], catalog: Any, freshness: Freshness
) -> str | None:
    for table in inputs:
        if table.outdated and not catalog.get(table.name).pinned:
            return table.outdated
    try:
        reason = freshness.find_outdated_nodes(Pipeline([node])).get(node)
    except UserError:
        return f"an input of {node.name} is unavailable"
    return reason and reason.replace("params:", "")


def _is_synchronized(lineage: Lineage, inputs: list[Table], contents: Mapping[str, str]) -> bool:
    """Return True if `lineage` records the digest that `contents` has for each of `inputs`."""
    fingerprints = lineage.made_from or {}
    return all(
        table.is_synchronized and fingerprints.get(table.name) in (None, contents[table.name])
        for table in inputs
    )


def _merge_options(lineage: Lineage, inputs: list[Table]) -> dict[str, Any]:
    options = {name: value for table in inputs for name, value in table.options.items()}
    return options | dict(_flatten_options(lineage.origin.options if lineage.origin else {}))


def _flatten_options(block: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in block.items():
        if isinstance(value, Mapping):
            yield from _flatten_options(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
