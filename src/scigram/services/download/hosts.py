"""Rate limiting for one host."""

import asyncio
import time

from scigram.services.download.settings import DownloadSettings
from scigram.services.web import UnavailableError

MAX_CONSECUTIVE_FAILURES = 8  # the host's other URLs then wait for the next pass


class HostLimiter:
    """`async with limiter` waits until the host's limits allow one more request."""

    def __init__(self, settings: DownloadSettings) -> None:
        self.settings = settings
        self.interval = settings.host_interval
        self.failures = 0
        self._slots = asyncio.Semaphore(settings.per_host)
        self._last_start = -float("inf")
        self._paused_until = 0.0

    async def __aenter__(self) -> None:
        await self._slots.acquire()
        try:
            while (wait := self._compute_delay()) > 0:
                await asyncio.sleep(wait)
        except BaseException:
            self._slots.release()
            raise
        self._last_start = time.monotonic()

    async def __aexit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._slots.release()
        if isinstance(error, UnavailableError):
            self.failures += 1
            backoff = self.settings.backoff if error.reason in ("http_429", "http_503") else 0
            self._paused_until = max(
                self._paused_until, time.monotonic() + max(error.wait, backoff)
            )
        else:
            self.failures = 0

    def record_transfer(self, size: int, started: float) -> None:
        """Record a transfer of `size` bytes, and pause to keep the mean rate within the limit."""
        seconds = size * 8 / (self.settings.host_megabits * 1e6)
        self._paused_until = max(self._paused_until, started) + seconds

    def _compute_delay(self) -> float:
        wait = max(self._paused_until, self._last_start + self.interval) - time.monotonic()
        if self.failures >= MAX_CONSECUTIVE_FAILURES or wait > self.settings.max_wait:
            raise UnavailableError("host_unavailable")
        return wait
