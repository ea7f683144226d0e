"""HTTP conventions that search and download share: user agent, transient errors, Retry-After."""

import os
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from urllib.parse import quote

from scigram import __version__

AGENT = "scigram"
CONTACT_VARIABLE = "SCIGRAM_CONTACT"
RESUME_HINT = "The same command resumes from here."


class UnavailableError(Exception):
    """A transient failure, which is never journalled. `wait` is the Retry-After, in seconds."""

    def __init__(self, reason: str, wait: float = 0) -> None:
        super().__init__(reason)
        self.reason = reason
        self.wait = wait


def get_contact() -> str:
    return quote(os.environ.get(CONTACT_VARIABLE, "").strip(), safe="@:/+;,?=&~ ")


def build_user_agent(with_contact: bool) -> str:
    comment = (
        get_contact() if with_contact and get_contact() else "collects diagrams for AI training"
    )
    return f"{AGENT}/{__version__} ({comment})"


def is_transient(status: int) -> bool:
    return status in (202, 408, 425, 429) or status >= 500


def parse_retry_after(headers: Mapping[str, str]) -> float:
    """Return the Retry-After header, a number or a date, in seconds; 0 if absent or invalid."""
    value = headers.get("retry-after", "").strip()
    try:
        date = parsedate_tz(value)
        return max(0.0, mktime_tz(date) - time.time() if date else float(value))
    except ValueError, OverflowError:
        return 0.0
