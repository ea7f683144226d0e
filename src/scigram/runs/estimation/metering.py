"""The pilot run's meter, which refuses large request batches, and extrapolation from its counts."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from kedro.pipeline.node import Node

from scigram.core.hashing import SHA256, compute_digest
from scigram.protocols.models import ChatRequest, ChoiceRequest
from scigram.runs.estimation.estimates import CostEstimate
from scigram.runs.estimation.samples import Sample
from scigram.runs.usage import (
    NODE_LABELS,
    Labels,
    UsageMeter,
    build_labels,
    read_usage,
)
from scigram.services.meter import Batch, RequestBatch, Work
from scigram.storage.journal import JOURNAL_FILE, Journal

# Pilot batch sizes by unit. Thumbnails and pairs need no model, and take milliseconds.
BATCH_SIZES = {"queries": 8, "images": 96, "topics": 200, "thumbnails": 2000, "pairs": 2000}
DEFAULT_BATCH_SIZE = 64
CHOICE_BATCH_SIZE = 128
MIN_CHAT_BATCH_SIZE = 24
RESPONSE_TOKEN_BUDGET = 3200
OVERSIZE_FACTOR = 1.5  # a batch up to this much larger runs in full, which keeps later counts exact
WARMUP_TASK = "Starting"  # the task of a first request, which waits for the model to load
MAX_MEASURED_RESULTS = 1000  # that are read to compute their mean size
JOURNAL_ROW_BYTES = 170  # a key, and its entry in the index

BatchKey = tuple[Labels, int]  # a batch's labels, and its index among the batches with those


class BatchTooLargeError(Exception):
    def __init__(self, batch: RequestBatch, fraction: float) -> None:
        super().__init__(f"{batch.task} needs {len(batch.missing):,} {batch.unit}")
        self.task, self.request_count = batch.task, len(batch.requests)
        self.fraction = fraction  # of the batch, that the pilot run may send


def compute_pilot_batch_size(batch: RequestBatch) -> int:
    """Return a request count that measures a rate, and loads a server as the full run will."""
    request = next(iter(batch.requests.values()))
    size = BATCH_SIZES.get(batch.unit, DEFAULT_BATCH_SIZE)
    if isinstance(request, ChoiceRequest):
        size = CHOICE_BATCH_SIZE
    if isinstance(request, ChatRequest):
        response_count = RESPONSE_TOKEN_BUDGET // request.sampling.max_tokens
        size = min(max(response_count, MIN_CHAT_BATCH_SIZE), size)
    return max(size, 2 * getattr(batch.service, "concurrency", 0))


def find_uncached_keys(batch: RequestBatch, pilot_keys: set[str]) -> set[str]:
    """Return the keys of `batch` that no full run has journalled."""
    return batch.missing.keys() | {key for key in pilot_keys if key in batch.requests}


class PilotMeter(UsageMeter):
    """Limits the size of request batches, and records the keys that pilot runs have sent.

    Their results would bias the estimate of the journal's hit rate. The list of keys is stored in
    the journal, and is valid until the node has finished in a full run.
    """

    def __init__(self, data_root: Path, node: Node, run: str, size_factor: float) -> None:
        super().__init__(data_root, node, run, is_pilot=True)
        self.size_factor = size_factor
        self.batches: dict[BatchKey, RequestBatch] = {}
        usage = read_usage(data_root, ["node", "trial"])
        node_name = node.short_name
        is_full_run = (usage["node"] == node_name) & usage["trial"].eq(False)
        run_count = int(usage.loc[is_full_run, "finished"].sum())
        self._list_key = compute_digest("trial", node_name, run_count)
        self._journal_path = data_root / JOURNAL_FILE
        with closing(Journal(self._journal_path)) as journal:
            stored_keys = journal.read_results([self._list_key]).get(self._list_key, b"[]")
        self.pilot_keys = set(json.loads(stored_keys))

    def admit_requests(self, batch: RequestBatch) -> None:
        self.add_amounts(NODE_LABELS)
        if not batch.requests:
            return
        labels, size = build_labels(batch), self.size_factor * compute_pilot_batch_size(batch)
        index = Counter(key[0] for key in self.batches)[labels]
        self.batches[labels, index] = batch
        # Counting `pilot_keys` makes the next pilot run draw the same, journalled, sample.
        uncached_count = len(find_uncached_keys(batch, self.pilot_keys))
        if batch.missing and uncached_count > OVERSIZE_FACTOR * size:
            raise BatchTooLargeError(batch, size / uncached_count)
        if batch.missing:
            self.pilot_keys.update(batch.missing)
            with closing(Journal(self._journal_path)) as journal:
                journal.write_results(
                    {self._list_key: json.dumps(sorted(self.pilot_keys)).encode()}
                )

    def run_requests(self, batch: RequestBatch, work: Work) -> Iterator[Batch]:
        labels, requests = build_labels(batch), iter(batch.missing.items())
        first_request = dict(islice(requests, 1))
        yield from self.count_results(batch, (WARMUP_TASK, *labels[1:]), work(first_request))
        if other_requests := dict(requests):
            yield from self.count_results(batch, labels, work(other_requests))


@dataclass(frozen=True)
class ExtrapolatedBatch:
    """A request batch, scaled to the size that it will have in the full run."""

    batch: RequestBatch
    request_count: float
    is_exact: bool
    uncached_weights: dict[str, float]  # by request key

    @classmethod
    def from_batch(
        cls, batch: RequestBatch, sample: Sample, pilot_keys: set[str], counted_keys: set[str]
    ) -> ExtrapolatedBatch:
        """Return the scaled `batch`. An earlier node will have journalled `counted_keys`."""
        weights = dict(zip(batch.requests, _compute_request_weights(batch, sample), strict=True))
        uncached_keys = find_uncached_keys(batch, pilot_keys) - counted_keys
        uncached_weights = {key: weights[key] for key in uncached_keys}
        return cls(batch, sum(weights.values()), not sample.cutoffs, uncached_weights)

    def estimate_cost(
        self, completed: RequestBatch, pilot_keys: set[str], rates: pd.DataFrame
    ) -> CostEstimate:
        """Return the remaining cost. `completed` is this batch or a sample of it, with results."""
        pilot_count = len(pilot_keys & self.uncached_weights.keys())
        measured_keys = [key for key in pilot_keys if key in completed.results] or completed.results
        results = [completed.results[key] for key in islice(measured_keys, MAX_MEASURED_RESULTS)]
        remaining_count = max(sum(self.uncached_weights.values()) - pilot_count, 0)
        scale = seconds = 0.0
        if remaining_count:
            scale = remaining_count / len(results) if results else math.nan
            seconds = _estimate_seconds(remaining_count, build_labels(completed), rates)
        prompt_tokens, response_tokens = completed.service.count_used_tokens(results)
        return CostEstimate(
            task=self.batch.task,
            unit=self.batch.unit,
            requests=remaining_count,
            pilot_requests=pilot_count,
            prompt_tokens=prompt_tokens * scale,
            reply_tokens=response_tokens * scale,
            disk=scale * sum(len(result) + JOURNAL_ROW_BYTES for result in results),
            seconds=seconds,
            exact=self.is_exact,
        )


def _compute_request_weights(batch: RequestBatch, sample: Sample) -> np.ndarray:
    """Return the weight of each request. One that is an image's SHA-256 has that image's weight."""
    requests = list(batch.requests.values())
    may_be_images = sample.image_weights and isinstance(requests[0], str)
    if may_be_images and pd.Series(requests).str.fullmatch(SHA256).all():
        return sample.get_image_weights(pd.Series(requests)).to_numpy()
    return np.full(len(requests), sample.scale)


def read_rates(data_root: Path) -> pd.DataFrame:
    """Return the seconds per uncached request, by run, task and service."""
    usage = read_usage(data_root, ["run", "task", "unit", "service"]).query("requests > 0")
    return usage.assign(rate=usage["seconds"] / usage["requests"])


def _estimate_seconds(request_count: float, labels: Labels, rates: pd.DataFrame) -> float:
    task, unit, service = labels
    service_rates = rates[(rates["unit"] == unit) & (rates["service"] == service)]
    latest_rates = service_rates.groupby("task")["rate"].last()
    rate = latest_rates.get(task, latest_rates.get(WARMUP_TASK, math.nan))
    return latest_rates.get(WARMUP_TASK, 0) + request_count * rate
