"""Concurrent blocking calls to one or more servers. A failure loses no completed result."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from queue import SimpleQueue
from threading import Event, Lock, Thread

from scigram.services.serving.endpoint import Endpoint, ServerDownError

logger = logging.getLogger(__name__)


class RequestPool[Job, Result]:
    """Runs `concurrency` threads for each server.

    The jobs of one group go to one server. If a server goes down, its jobs are requeued for the
    others.
    """

    def __init__(
        self,
        work: Callable[[Endpoint, Job, Event], dict[str, Result]],
        servers: Sequence[Endpoint],
        concurrency: int,
    ) -> None:
        self._work = work
        self._concurrency = concurrency
        self._groups: deque[list[Job]] = deque()
        self._claimed = {server: deque[Job]() for server in servers}  # by the servers that are up
        self._lock = Lock()
        self._stop = Event()
        self._errors: list[Exception] = []
        self._results: SimpleQueue[dict[str, Result] | None] = SimpleQueue()

    def run_jobs(self, groups: Iterable[list[Job]]) -> Iterator[dict[str, Result]]:
        """Yield results as they complete.

        The first error cancels the remaining jobs, and is raised after the calls in flight have
        yielded their results.
        """
        self._groups.extend(groups)
        try:
            # Jobs may be requeued after the other servers' threads have exited.
            while self._groups and not self._errors:
                threads = list(self._claimed) * min(self._concurrency, sum(map(len, self._groups)))
                for server in threads:  # an executor would delay Ctrl-C
                    Thread(target=self._run_thread, args=(server,), daemon=True).start()
                for _ in threads:
                    yield from iter(self._results.get, None)
        finally:
            self._stop.set()
        if self._errors:
            raise self._errors[0]

    def _run_thread(self, server: Endpoint) -> None:
        try:
            while (job := self._claim_job(server)) is not None:
                try:
                    self._results.put(self._work(server, job, self._stop))
                except ServerDownError as failure:
                    self._requeue_jobs(server, job, failure)
        except Exception as error:
            self._errors.append(error)
            self._stop.set()
        self._results.put(None)

    def _claim_job(self, server: Endpoint) -> Job | None:
        with self._lock:
            jobs = self._claimed.get(server)
            if self._stop.is_set() or jobs is None:
                return None
            if not jobs and self._groups:
                jobs.extend(self._groups.popleft())
            return jobs.popleft() if jobs else None

    def _requeue_jobs(self, server: Endpoint, job: Job, failure: ServerDownError) -> None:
        with self._lock:
            unstarted = self._claimed.pop(server, None)
            if not self._claimed:
                raise failure
            if unstarted is not None:
                logger.warning("%s is down; the other servers take its work", server.url)
            self._groups.appendleft([job, *(unstarted or ())])
