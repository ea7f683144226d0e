"""The result of downloading one URL."""

from typing import NamedTuple

# These depend on a setting, this machine or a bot filter, so a later run retries them.
_RETRYABLE_REASONS = {
    "private_address",
    "too_many_bytes",
    "too_many_pixels",
    "decoder_crashed",
    "http_401",
    "http_403",
}


class Outcome(NamedTuple):
    sha256: str | None = None
    width: int = 0
    height: int = 0
    phash: int = 0
    rejected: str | None = None
    transient: bool = False

    @property
    def is_final(self) -> bool:
        return not self.transient and self.rejected not in _RETRYABLE_REASONS
