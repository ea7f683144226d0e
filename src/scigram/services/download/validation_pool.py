"""Validates and stores images in worker processes, for parallelism and to isolate crashes."""

import asyncio
from pathlib import Path

import loky

from scigram.core.processes import WORKER_OPTIONS
from scigram.images.inspection import inspect_image
from scigram.services.download.outcome import Outcome
from scigram.services.download.settings import DownloadSettings
from scigram.storage.images import write_image

BATCH_SIZE = 16  # sending one image to a process costs nearly as much as validating it
MAX_WORKERS = 8


class ValidationPool:
    def __init__(self, settings: DownloadSettings) -> None:
        self._arguments = (settings.data_root.absolute(), settings.max_pixels)
        self._worker_count = min(loky.cpu_count(), MAX_WORKERS)
        self._semaphore = asyncio.Semaphore(2 * self._worker_count)
        self._pending_batch: tuple[list[bytes], asyncio.Task[list[Outcome]]] | None = None

    async def __aenter__(self) -> None:
        """Start the workers, so that a startup failure is not attributed to an image."""
        await asyncio.gather(
            *(self._submit_batch(self._get_executor(), []) for _ in range(self._worker_count))
        )

    async def __aexit__(self, *_: object) -> None:
        self._get_executor().shutdown()

    async def validate_image(self, data: bytes) -> Outcome:
        """Return the outcome of `data`, which joins the pending batch or starts a new one."""
        if self._pending_batch is None or len(self._pending_batch[0]) == BATCH_SIZE:
            images: list[bytes] = []
            self._pending_batch = images, asyncio.create_task(self._send_batch(images))
        images, task = self._pending_batch
        position = len(images)
        images.append(data)
        return (await task)[position]

    async def _send_batch(self, images: list[bytes]) -> list[Outcome]:
        async with self._semaphore:
            if self._pending_batch and self._pending_batch[0] is images:
                self._pending_batch = None
            try:
                return await self._submit_batch(self._get_executor(), images)
            except loky.BrokenProcessPool:
                return [await self._validate_in_isolation(data) for data in images]

    async def _validate_in_isolation(self, data: bytes) -> Outcome:
        """Return the outcome of `data` from a process of its own.

        A crash fails every batch in flight, and this identifies the image that caused it.
        """
        with loky.ProcessPoolExecutor(1, **WORKER_OPTIONS) as pool:
            try:
                return (await self._submit_batch(pool, [data]))[0]
            except loky.BrokenProcessPool:
                return Outcome(rejected="decoder_crashed")

    def _get_executor(self) -> loky.Executor:
        """Return loky's executor, which replaces a broken pool and stops workers idle for 10 s."""
        return loky.get_reusable_executor(self._worker_count, **WORKER_OPTIONS)

    async def _submit_batch(self, pool: loky.Executor, images: list[bytes]) -> list[Outcome]:
        return await asyncio.wrap_future(
            pool.submit(validate_and_store_images, images, *self._arguments)
        )


def validate_and_store_images(
    images: list[bytes], data_root: Path, max_pixels: int
) -> list[Outcome]:
    outcomes = []
    for data in images:
        inspection = inspect_image(data, max_pixels)
        sha256 = None if inspection.rejected else write_image(data_root, data)
        outcomes.append(Outcome(sha256, *inspection))
    return outcomes
