"""The pilot run of one node, on ever smaller samples until its request batches are admitted."""

import logging
import time
from pathlib import Path
from typing import Any

import pandas as pd
from kedro.pipeline.node import Node

from scigram.core.cost_drivers import get_cost_drivers
from scigram.runs.estimation.estimates import CostEstimate
from scigram.runs.estimation.metering import (
    BatchKey,
    BatchTooLargeError,
    ExtrapolatedBatch,
    PilotMeter,
)
from scigram.runs.estimation.samples import Sample
from scigram.runs.estimation.training import TaskSkippedError, repeat_rows_by_weight
from scigram.services.meter import RequestBatch

logger = logging.getLogger(__name__)

MAX_BATCH_SIZE = 20_000  # nodes split larger batches, so one of this size may be only a part


class PilotRun:
    """Each batch is counted when it is first seen, on the largest sample and so most exactly."""

    def __init__(
        self,
        node: Node,
        inputs: dict[str, Any],
        sample: Sample,
        meter: PilotMeter,
        counted_keys: set[str],
        expand_first_table: bool,
    ) -> None:
        """With `expand_first_table`, that table's rows are repeated up to its full size."""
        self.node, self.inputs, self.sample, self.meter = node, inputs, sample, meter
        self.counted_keys, self.expand_first_table = counted_keys, expand_first_table
        self.node_seconds = 0.0  # outside services
        self._extrapolations: dict[BatchKey, ExtrapolatedBatch] = {}

    def run_node(self) -> dict[str, Any]:
        """Return the node's outputs. Each table is downsampled while that shrinks the batch."""
        try:
            return self._run_on_sample(self.sample)
        except BatchTooLargeError as error:
            last_error = error
        for name in self.sample.tables if self.meter.size_factor else ():
            while True:
                logger.debug("%s, so `%s` is sampled", last_error, name)
                previous_sample = self.sample
                try:
                    return self._run_on_sample(
                        self.sample.downsample_rows(name, last_error.fraction)
                    )
                except BatchTooLargeError as error:
                    is_same_task = error.task == last_error.task
                    if is_same_task and error.request_count == last_error.request_count:
                        self.sample = previous_sample
                        break
                    last_error = error
        raise TaskSkippedError(last_error.task)

    def estimate_costs(self, rates: pd.DataFrame, scratch_directory: Path) -> list[CostEstimate]:
        """Return the remaining cost of each request batch that the node has made."""
        costs, has_sampled_context = [], self._has_sampled_context()
        for key, extrapolation in self._extrapolations.items():
            completed = self.meter.batches.get(key, extrapolation.batch)
            # The full run cannot reuse the results of a model that the pilot run trained.
            is_pilot_model = str(scratch_directory) in str(getattr(completed.service, "model", ""))
            reusable_keys = (
                set() if is_pilot_model or has_sampled_context else self.meter.pilot_keys
            )
            costs.append(extrapolation.estimate_cost(completed, reusable_keys, rates))
            self.counted_keys.update(extrapolation.uncached_weights)
        return costs

    def _has_sampled_context(self) -> bool:
        """Return True if the requests quote a sampled table, so that the full run's will differ."""
        column = get_cost_drivers(self.node.func).context_column
        if column is None or not self.sample.has_row_cutoffs:
            return False
        tables = self.sample.tables.values()
        return any(table[column].map(len).any() for table in tables if column in table)

    def _run_on_sample(self, sample: Sample) -> dict[str, Any]:
        self.sample, self.meter.batches = sample, {}
        inputs = self.inputs | sample.select_inputs()
        if self.expand_first_table and sample.tables:
            name = next(iter(sample.tables))
            inputs[name] = repeat_rows_by_weight(
                sample.select_rows(name), sample.compute_row_weights(name)
            )
        start_time = time.monotonic() - self.meter.service_seconds
        try:
            outputs = self.node.run(inputs)
        except BatchTooLargeError as error:
            if error.request_count < MAX_BATCH_SIZE or not self.meter.size_factor:
                self._record_batches()
            raise
        self.node_seconds = time.monotonic() - self.meter.service_seconds - start_time
        self._calibrate_sample()
        self._record_batches()
        return outputs

    def _record_batches(self) -> None:
        for key, batch in self.meter.batches.items():
            if key not in self._extrapolations:
                self._extrapolations[key] = self._extrapolate_batch(batch)

    def _calibrate_sample(self) -> None:
        """Weight the sample by its fraction of the requests, as rows differ in request count."""
        keys = [key for key in self._extrapolations if key in self.meter.batches]
        if keys:
            expected_count = self._extrapolations[keys[-1]].request_count
            sampled_count = self._extrapolate_batch(self.meter.batches[keys[-1]]).request_count
            self.sample = self.sample.rescale_weights(expected_count / sampled_count)

    def _extrapolate_batch(self, batch: RequestBatch) -> ExtrapolatedBatch:
        pilot_keys = self.meter.pilot_keys
        return ExtrapolatedBatch.from_batch(batch, self.sample, pilot_keys, self.counted_keys)
