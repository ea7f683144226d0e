"""The downloader's catalog entry."""

from pydantic import Field, field_validator

from scigram.images.inspection import MAX_PIXELS
from scigram.services.base import Service


class DownloadSettings(Service):
    """Times are in seconds."""

    retry_round: int = 1  # changing it outdates the saved table, but not the journal
    allowed_hosts: list[str] = []  # noqa: RUF012
    max_bytes: int = Field(20_000_000, gt=0)
    max_pixels: int = Field(MAX_PIXELS, gt=0)
    deadline: float = Field(60, gt=0, exclude=True)

    concurrency: int = Field(64, ge=1, exclude=True)
    per_host: int = Field(2, ge=1, exclude=True)
    host_interval: float = Field(0.5, ge=0, exclude=True)
    host_megabits: float = Field(25, gt=0, exclude=True)

    attempts: int = Field(3, ge=1, exclude=True)
    backoff: float = Field(5, ge=0, exclude=True)
    max_wait: float = Field(120, ge=0, exclude=True)
    max_unavailable: float = Field(0.5, ge=0, le=1, exclude=True)

    @field_validator("allowed_hosts")
    @classmethod
    def _validate_hosts(cls, hosts: list[str]) -> list[str]:
        if any(host.count(":") == 1 or "://" in host for host in hosts):
            raise ValueError("give names, addresses or networks, with no scheme or port")
        return hosts
