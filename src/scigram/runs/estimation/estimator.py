"""Estimates a run's cost by executing its outdated nodes on samples, without saving any table."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from kedro.io.core import generate_timestamp
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node

from scigram.core.cost_drivers import CostDrivers, get_cost_drivers
from scigram.core.errors import UserError
from scigram.core.files import make_staging_suffix
from scigram.core.progress import suppress_logs
from scigram.datasets.export import ExportDataset
from scigram.datasets.table import TableDataset
from scigram.runs.announcement import log_setting_changes
from scigram.runs.changes import find_setting_changes
from scigram.runs.estimation.estimates import CostEstimate, RunEstimate
from scigram.runs.estimation.metering import PilotMeter, read_rates
from scigram.runs.estimation.outputs import PilotOutputs
from scigram.runs.estimation.pilot_run import PilotRun
from scigram.runs.estimation.samples import (
    Sample,
    SamplingColumns,
    SamplingState,
    resolve_sampling_columns,
)
from scigram.runs.estimation.training import PilotTrainer, TaskSkippedError
from scigram.runs.inputs import check_input_files
from scigram.runs.schedule import schedule_outdated_nodes
from scigram.runs.services import ServiceSchedule
from scigram.runs.stages import StageOrderedPipeline, get_stage
from scigram.services.base import Service
from scigram.services.meter import METER

MAX_EXPORTED_ROWS = 500  # enough to measure an export's size


def estimate_run_cost(
    wanted: Pipeline, everything: Pipeline, catalog: Any, data_root: Path, size: float = 1
) -> RunEstimate:
    """Return the remaining cost. `size` scales the pilot run; with 0, it sends no request."""
    nodes = StageOrderedPipeline(schedule_outdated_nodes(wanted, everything, catalog).reasons).nodes
    log_setting_changes(find_setting_changes(nodes, catalog))
    services = ServiceSchedule(nodes, catalog)
    if size:
        check_input_files(nodes, catalog)
        services.check_services()
    with (
        TemporaryDirectory(make_staging_suffix(), ".trial.", data_root) as scratch_directory,
        suppress_logs("scigram.pipelines"),
    ):
        estimate, columns = RunEstimate(len(nodes)), resolve_sampling_columns(everything)
        estimator = CostEstimator(
            catalog, data_root, Path(scratch_directory), size, columns, estimate
        )
        try:
            for node in nodes:
                services.acquire_for_node(node)
                estimator.add_node(node)
                services.release_after_node(node)
        finally:
            services.release_services()
    return estimate


class CostEstimator:
    """Runs each node on the outputs of the earlier ones, and adds its costs to `estimate`."""

    def __init__(
        self,
        catalog: Any,
        data_root: Path,
        scratch_directory: Path,
        size_factor: float,
        columns: dict[str, SamplingColumns],
        estimate: RunEstimate,
    ) -> None:
        self.catalog, self.data_root, self.scratch_directory = catalog, data_root, scratch_directory
        self.size_factor, self.columns, self.estimate = size_factor, columns, estimate
        self.outputs = PilotOutputs(catalog, scratch_directory)
        self._run_id = generate_timestamp()
        self._sampling_states: dict[str, SamplingState] = {}
        self._image_weights: dict[str, float] = {}
        self._counted_keys: set[str] = set()
        self._missing_outputs: dict[str, str] = {}  # by dataset name, why it was not computed

    def add_node(self, node: Node) -> None:
        """Add the costs of `node` to the estimate, or the reason why they are unknown."""
        missing_inputs = [name for name in node.inputs if name in self._missing_outputs]
        reason = (
            self._missing_outputs[missing_inputs[0]] if missing_inputs else self._run_node(node)
        )
        if reason:
            self.estimate.unknown[node.short_name] = reason
            self._missing_outputs |= dict.fromkeys(node.outputs, reason)

    def _run_node(self, node: Node) -> str | None:
        """Add the costs that `node` shows. Return why it has no outputs, or None if it has."""
        inputs = {name: self._load_input(name) for name in node.inputs}
        trainers = [data for data in inputs.values() if isinstance(data, PilotTrainer)]
        sample, node_costs, reason = self._build_sample(node, inputs), [], None
        with self._install_meter(node) as meter:
            pilot = PilotRun(node, inputs, sample, meter, self._counted_keys, bool(trainers))
            try:
                node_costs = [self._save_outputs(pilot.run_node(), pilot)]
            except TaskSkippedError as task:
                reason = f"They wait for the results of `{task}`."
            except Exception as error:
                if not pilot.sample.cutoffs:
                    raise  # the full run would fail here too
                cause = error.message if isinstance(error, UserError) else repr(error)
                reason = f"`{node.name}` failed on the sample; try a larger --trial-size. {cause}"
        costs = pilot.estimate_costs(read_rates(self.data_root), self.scratch_directory)
        training_costs = [cost for trainer in trainers for cost in trainer.costs]
        costs += [replace(cost, exact=not sample.cutoffs) for cost in training_costs]
        costs += [replace(cost, seconds=0) if training_costs else cost for cost in node_costs]
        self.estimate.add_costs(get_stage(node), node.short_name, costs)
        return reason

    def _load_input(self, name: str) -> Any:
        data = self.outputs.load_output(name)
        is_trainer = isinstance(data, Service) and hasattr(data, "train")
        return PilotTrainer(data, self.scratch_directory, self.size_factor) if is_trainer else data

    def _build_sample(self, node: Node, inputs: dict[str, Any]) -> Sample:
        states = self._sampling_states
        sample = Sample.from_inputs(inputs, self.columns, states, self._image_weights)
        is_export = any(isinstance(self.catalog.get(name), ExportDataset) for name in node.outputs)
        if is_export and sample.tables:
            first_name = next(iter(sample.tables))
            row_count = len(sample.select_rows(first_name))
            if row_count > MAX_EXPORTED_ROWS:
                return sample.downsample_rows(first_name, MAX_EXPORTED_ROWS / row_count)
        return sample

    @contextmanager
    def _install_meter(self, node: Node) -> Iterator[PilotMeter]:
        meter = PilotMeter(self.data_root, node, self._run_id, self.size_factor)
        token = METER.set(meter)
        try:
            yield meter
        finally:
            METER.reset(token)
            meter.close(finished=False)

    def _save_outputs(self, outputs: dict[str, Any], pilot: PilotRun) -> CostEstimate:
        """Return the node's own cost: the size of its outputs, and its time outside services."""
        sample, disk_bytes, start_time = pilot.sample, 0.0, time.monotonic()
        drivers = get_cost_drivers(pilot.node.func)
        max_rows = _get_max_rows(drivers, pilot.inputs)
        for name, data in outputs.items():
            output = self._correct_output(data, drivers) if sample.has_row_cutoffs else data
            self._sampling_states[name] = sample.register_output(name, output, max_rows)
            disk_bytes += self.outputs.save_output(name, output, sample.scale)
        datasets = map(self.catalog.get, outputs)
        is_linear = any(isinstance(dataset, TableDataset | ExportDataset) for dataset in datasets)
        seconds = pilot.node_seconds + time.monotonic() - start_time
        return CostEstimate(disk=disk_bytes, seconds=seconds * (sample.scale if is_linear else 1))

    def _correct_output(self, output: Any, drivers: CostDrivers) -> Any:
        if drivers.correct_output is None or not isinstance(output, pd.DataFrame):
            return output
        corrected = drivers.correct_output(output)
        if drivers.correction_note and not corrected.equals(output):
            self.estimate.notes.append(drivers.correction_note)
        return corrected


def _get_max_rows(drivers: CostDrivers, inputs: dict[str, Any]) -> int | None:
    """Return the value of `drivers.max_rows_option` among the node's parameters, if it has one."""
    option = drivers.max_rows_option
    for name, options in inputs.items():
        if option and name.startswith("params:") and hasattr(options, option):
            return getattr(options, option)
    return None
