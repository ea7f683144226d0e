"""A thread pool for code that releases the GIL, as OpenCV, Pillow and ONNX Runtime do."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import loky

MAX_THREAD_COUNT = 8  # each may hold a large image


def count_cores() -> int:
    """Return the cores available to this process. Ray and job schedulers set OMP_NUM_THREADS."""
    thread_limit = os.environ.get("OMP_NUM_THREADS", "")
    return (int(thread_limit) if thread_limit.isdigit() else 0) or int(loky.cpu_count())


def map_in_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], max_threads: int = MAX_THREAD_COUNT
) -> Iterator[Result]:
    """Yield `function` of each of `items` in order, computing only a few results ahead."""
    thread_count, pending = min(count_cores(), max_threads), deque[Future[Result]]()
    pool = ThreadPoolExecutor(thread_count)
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * thread_count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
