"""A process pool for code that holds the GIL, and for native code that may crash."""

import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from itertools import batched
from typing import Any

import loky

from scigram.core.threads import count_cores

BATCH_SIZE = 8
WORKER_OPTIONS: dict[str, Any] = {
    "env": {
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "OPENCV_FOR_THREADS_NUM": "1",
        # Otherwise glibc returns each image's memory to the kernel, which must zero it again.
        "MALLOC_MMAP_THRESHOLD_": str(2**24),
        "MALLOC_TRIM_THRESHOLD_": str(2**26),
    },
    "initializer": signal.signal,  # Ctrl-C is for the parent to handle
    "initargs": (signal.SIGINT, signal.SIG_IGN),
}


def map_in_processes[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], crash_result: Result
) -> Iterator[Result]:
    """Yield `function` of each of `items` in order, computing only a few batches ahead.

    An item that terminates its worker process yields `crash_result`.
    """
    worker_count, pending = count_cores(), deque[tuple[tuple[Item, ...], Future[list[Result]]]]()
    _get_executor(worker_count).submit(_map_batch, function, ()).result()  # raises if none starts
    try:
        for batch in batched(items, BATCH_SIZE, strict=False):
            pending.append((batch, _submit_batch(function, batch, worker_count)))
            if len(pending) > 2 * worker_count:
                yield from _collect_batch(function, *pending.popleft(), crash_result)
        while pending:
            yield from _collect_batch(function, *pending.popleft(), crash_result)
    finally:
        _get_executor(worker_count).shutdown(kill_workers=bool(pending))


def _get_executor(worker_count: int) -> loky.Executor:
    """Return loky's executor, which replaces a broken pool and stops workers idle for 10 s."""
    return loky.get_reusable_executor(worker_count, **WORKER_OPTIONS)


def _submit_batch[Item, Result](
    function: Callable[[Item], Result], batch: tuple[Item, ...], worker_count: int
) -> Future[list[Result]]:
    try:
        return _get_executor(worker_count).submit(_map_batch, function, batch)
    except loky.BrokenProcessPool:  # a worker crashed between the two calls
        return _get_executor(worker_count).submit(_map_batch, function, batch)


def _map_batch[Item, Result](
    function: Callable[[Item], Result], batch: tuple[Item, ...]
) -> list[Result]:
    return [function(item) for item in batch]


def _collect_batch[Item, Result](
    function: Callable[[Item], Result],
    batch: tuple[Item, ...],
    future: Future[list[Result]],
    crash_result: Result,
) -> list[Result]:
    try:
        return future.result()
    except loky.BrokenProcessPool:  # a crash fails every batch in flight
        return _map_in_isolation(function, batch, crash_result)


def _map_in_isolation[Item, Result](
    function: Callable[[Item], Result], batch: tuple[Item, ...], crash_result: Result
) -> list[Result]:
    """Return the results of `batch` from a process that runs one item at a time."""
    results: list[Result] = []
    while len(results) < len(batch):
        with loky.ProcessPoolExecutor(1, **WORKER_OPTIONS) as pool:
            try:
                for item in batch[len(results) :]:
                    results.append(pool.submit(function, item).result())
            except loky.BrokenProcessPool:
                results.append(crash_result)
    return results
