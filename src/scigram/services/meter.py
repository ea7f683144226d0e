"""Metering of uncached requests. A run's meter counts them, and a pilot run's also limits them."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from functools import partial
from typing import Any

from scigram.core.progress import create_progress_bar
from scigram.storage.journal import Batch

logger = logging.getLogger(__name__)

Work = Callable[[dict[str, Any]], Iterable[Batch]]


class RequestBatch:
    """The requests of one service call, and their journalled results, both by key."""

    def __init__(
        self, service: Any, task: str, unit: str, requests: dict[str, Any], results: Batch
    ) -> None:
        self.service, self.task, self.unit = service, task, unit
        self.requests, self.results = requests, results
        self.missing = {key: request for key, request in requests.items() if key not in results}
        self.journalled = len(requests) - len(self.missing)


class Meter:
    def admit_requests(self, request_batch: RequestBatch) -> None:
        """Raise an exception if the uncached requests must not be computed."""

    def run_requests(self, request_batch: RequestBatch, work: Work) -> Iterable[Batch]:
        return work(request_batch.missing)

    def record_training_tokens(self, tokens: int) -> None:
        """Record the `tokens` of a training stage, which makes no requests."""


METER: ContextVar[Meter] = ContextVar("meter", default=Meter())  # noqa: B039


def compute_missing_results(request_batch: RequestBatch, work: Work) -> Iterator[Batch]:
    """Yield the results of the uncached requests, a batch at a time."""
    meter, missing_count = METER.get(), len(request_batch.missing)
    meter.admit_requests(request_batch)
    if missing_count:
        logger.info(
            "%s: %d new %s, %d journalled",
            request_batch.task,
            missing_count,
            request_batch.unit,
            request_batch.journalled,
        )
        with create_progress_bar(
            request_batch.task, request_batch.unit, total=missing_count
        ) as bar:
            run_work, breaker = (
                partial(meter.run_requests, request_batch, work),
                request_batch.service.get_circuit_breaker(),
            )
            if breaker:
                batches = breaker.monitor_batches(
                    run_work, request_batch.results, request_batch.task, request_batch.unit
                )
            else:
                batches = run_work()
            for batch in batches:
                yield batch
                bar.update(len(batch))
