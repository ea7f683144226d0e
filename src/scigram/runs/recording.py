"""What surrounds the nodes of a run: checks before, lineage and usage during, reports after."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.io.core import generate_timestamp
from kedro.pipeline import Node, Pipeline

from scigram.core.memory import trim_heap
from scigram.datasets.base import OutputDataset
from scigram.datasets.export import ExportDataset
from scigram.runs.announcement import log_configuration, log_outdated_nodes, log_setting_changes
from scigram.runs.changes import find_setting_changes
from scigram.runs.config import ConfigLoader
from scigram.runs.export_backup import back_up_export
from scigram.runs.inputs import check_input_files
from scigram.runs.origin import build_origin
from scigram.runs.reporting import write_report
from scigram.runs.schedule import Schedule
from scigram.runs.services import ServiceSchedule, get_data_root
from scigram.runs.stages import get_stage
from scigram.runs.summary import print_summary
from scigram.runs.takeover import check_takeover
from scigram.runs.usage import UsageMeter
from scigram.services.meter import METER, Meter

logger = logging.getLogger(__name__)


@contextmanager
def record_run(
    schedule: Schedule,
    all_nodes: Pipeline,
    hook_manager: Any,
    config: ConfigLoader | None,
    pipeline_names: Sequence[str],
) -> Iterator[None]:
    """Check the inputs of `schedule`, record the nodes that run in the block, then report."""
    catalog, needed, reasons = schedule.freshness.catalog, schedule.needed, schedule.reasons
    changes = find_setting_changes(reasons, catalog)
    if config is not None:
        log_configuration(config, needed)
        check_takeover(reasons, catalog, config, changes, pipeline_names)
    log_setting_changes(changes)
    log_outdated_nodes(schedule.requested, needed, reasons, catalog)
    check_input_files(reasons, catalog)
    services = ServiceSchedule(reasons, catalog)
    services.check_services()
    hooks = NodeHooks(schedule, services)
    hook_manager.register(hooks)
    try:
        yield
    except Exception:
        hooks.stop_meters()
        write_report(catalog, all_nodes)  # or it would show replaced tables as current
        raise
    finally:
        hook_manager.unregister(hooks)
        hooks.stop_meters()
        services.release_services()
    _log_request_counts(hooks.totals)
    up_to_date = None if schedule.has_outdated_inputs else needed
    print_summary(needed, catalog, write_report(catalog, all_nodes, up_to_date))


def _log_request_counts(totals: Counter[str]) -> None:
    new, journalled = totals["requests"], totals["journalled"]
    logger.info("Requests in this run: %s new, %s journalled", f"{new:,}", f"{journalled:,}")


class NodeHooks:
    """Records the input fingerprints and the usage of each node, and releases idle services."""

    def __init__(self, schedule: Schedule, services: ServiceSchedule) -> None:
        self.schedule = schedule
        self.catalog = schedule.freshness.catalog
        self.services = services
        self.totals = Counter[str]()
        self._run_id = generate_timestamp()
        self._meters: dict[Node, UsageMeter] = {}
        self._saved_names: set[str] = set()

    @hook_impl
    def before_dataset_loaded(self, dataset_name: str) -> None:
        if isinstance(self.catalog.get(dataset_name), OutputDataset):
            trim_heap()  # or this table would add to the heap that earlier ones freed

    @hook_impl
    def before_node_run(self, node: Node) -> None:
        logger.debug("[%s] %s (%s)", get_stage(node), node.name, self.schedule.reasons[node])
        self.services.acquire_for_node(node)
        trim_heap()
        fingerprints = self.schedule.freshness.compute_input_fingerprints(node)
        origin = build_origin(node, self.catalog)
        for dataset in map(self.catalog.get, node.outputs):
            if isinstance(dataset, OutputDataset):
                dataset.made_from, dataset.origin = fingerprints, origin
        data_root = get_data_root(self.catalog)
        if data_root:
            self._meters[node] = UsageMeter(data_root, node, self._run_id)
            METER.set(self._meters[node])

    @hook_impl
    def after_node_run(self, node: Node) -> None:
        self.services.release_after_node(node)
        self._close_meter_if_saved(node)

    @hook_impl
    def before_dataset_saved(self, dataset_name: str) -> None:
        dataset = self.catalog.get(dataset_name)
        if isinstance(dataset, ExportDataset) and dataset.origin:
            back_up_export(dataset, dataset.origin, self.catalog)

    @hook_impl
    def after_dataset_saved(self, dataset_name: str, node: Node) -> None:
        self._saved_names.add(dataset_name)
        self._close_meter_if_saved(node)

    def stop_meters(self) -> None:
        """Record the usage of the nodes that failed or were interrupted."""
        METER.set(Meter())
        while self._meters:
            self._meters.popitem()[1].close(finished=False)

    def _close_meter_if_saved(self, node: Node) -> None:
        """Close the meter after the last output, as an export spends all its time in `save`."""
        if node in self._meters and self._saved_names.issuperset(node.outputs):
            meter = self._meters.pop(node)
            meter.close(finished=True)
            self.totals += meter.totals
