"""Concurrent downloads that keep every host busy within its connection limit."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from typing import Any

from scigram.services.download.client import Client, Hosts
from scigram.services.download.outcome import Outcome
from scigram.services.download.settings import DownloadSettings
from scigram.services.download.ssrf_resolver import RefusedError
from scigram.services.download.validation_pool import ValidationPool
from scigram.services.web import UnavailableError

REPORT_INTERVAL = 0.5


def crawl_urls(
    urls: Sequence[str], settings: DownloadSettings, own_hosts: Hosts = None
) -> Generator[dict[str, Outcome]]:
    """Yield batches of each URL's last outcome. Closing the generator cancels the downloads."""
    # The loop runs in a thread of its own, as a notebook's thread already has one.
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    with ThreadPoolExecutor(1) as thread:
        loop = runner.get_loop()
        loop.set_default_executor(ThreadPoolExecutor(settings.concurrency))  # for DNS
        crawler = Crawler(settings)
        task = loop.create_task(crawler.download_urls(urls, own_hosts))
        try:
            while not task.done():
                thread.submit(runner.run, asyncio.wait([task], timeout=REPORT_INTERVAL)).result()
                batch, crawler.finished = crawler.finished, {}
                yield batch
            task.result()
        finally:
            thread.submit(runner.close).result()


class Crawler:
    def __init__(self, settings: DownloadSettings) -> None:
        self.settings = settings
        self.validation_pool = ValidationPool(settings)
        self.finished: dict[str, Outcome] = {}
        self.failed: dict[str, Outcome] = {}

    async def download_urls(self, urls: Sequence[str], own_hosts: Hosts) -> None:
        """Download `urls`. A transient failure is retried in the next pass, blocking nothing."""
        async with self.validation_pool, aclosing(Client(self.settings, own_hosts)) as client:
            await self._run_pass(urls, client)
            for retry in range(self.settings.attempts - 1):
                if self.failed:
                    await asyncio.sleep(self.settings.backoff * 2**retry)
                    client.reset_failures()
                    await self._run_pass(list(self.failed), client)
        self.finished |= self.failed

    async def _run_pass(self, urls: Sequence[str], client: Client) -> None:
        self.failed = {}
        host_queues = _schedule_host_queues(urls, self.settings.per_host)
        worker_urls = (_drain_queues(host_queues) for _ in range(self.settings.concurrency))
        await asyncio.gather(
            *(self._run_worker(assigned_urls, client) for assigned_urls in worker_urls)
        )

    async def _run_worker(self, urls: Iterator[str], client: Client) -> None:
        """Download `urls`, fetching the next image while the previous one is validated."""
        validation: asyncio.Future[Any] = asyncio.gather()
        try:
            for url in urls:
                data = await self._fetch_image(url, client)
                if data is not None:
                    await validation
                    validation = asyncio.create_task(self._validate_image(url, data))
            await validation
        finally:
            validation.cancel()  # or a full disk would be logged once for each image in flight

    async def _fetch_image(self, url: str, client: Client) -> bytes | None:
        try:
            return await client.fetch_image(url)
        except UnavailableError as failure:
            self.failed[url] = Outcome(rejected=failure.reason, transient=True)
        except RefusedError as refusal:
            self.finished[url] = Outcome(rejected=refusal.reason)
        return None

    async def _validate_image(self, url: str, data: bytes) -> None:
        self.finished[url] = await self.validation_pool.validate_image(data)


def _drain_queues(host_queues: Iterator[deque[str]]) -> Iterator[str]:
    """Yield one worker's URLs: it empties a queue, and then takes the next unclaimed one."""
    for queue in host_queues:
        while queue:
            yield queue.popleft()


def _schedule_host_queues(urls: Sequence[str], per_host: int) -> Iterator[deque[str]]:
    """Yield each host's queue once for each connection that it allows, the longest first."""
    queues: dict[str, deque[str]] = defaultdict(deque)
    for url in urls:
        queues[url.partition("//")[2].partition("/")[0].lower()].append(url)
    slots = [
        (len(queue) / connection_count, queue)
        for queue in queues.values()
        for connection_count in range(1, min(per_host, len(queue)) + 1)
    ]
    return (queue for _, queue in sorted(slots, key=lambda slot: -slot[0]))
