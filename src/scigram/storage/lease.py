"""A lease that admits one run at a time to a bucket, through S3's conditional writes."""

import errno
import platform
import time
import uuid
from email.utils import parsedate_to_datetime
from threading import Lock
from typing import Any
from urllib.parse import quote, unquote

from scigram.core.errors import UserError
from scigram.storage.bucket import RETRY_DELAYS, Bucket

LEASE_OBJECT = ".scigram/lease"
LEASE_SECONDS = 120  # without a renewal, after which the lease expires


class Lease:
    """`holder` identifies the working copy, whose own lock already excludes a second run. So a
    killed run never blocks the next one on the same machine.
    """

    def __init__(self, bucket: Bucket, holder: str) -> None:
        self._bucket = bucket
        self._owner = {"holder": holder, "machine": quote(platform.node())}
        self._lock = Lock()

    def acquire_or_renew(self) -> None:
        """Acquire the lease, or renew it."""
        with self._lock:
            current = self._fetch_current()
            self._require_available(current)
            for delay in [*RETRY_DELAYS, None]:
                try:
                    self._write_object(current)
                except UserError as error:
                    previous_etag = current and current["ETag"]
                    current = self._fetch_current()
                    self._require_available(current)
                    if current and self._is_own_lease(current) and current["ETag"] != previous_etag:
                        return  # only the response was lost
                    if delay is None:
                        if _is_precondition_failure(error.__cause__):
                            raise self._build_conflict_error("another machine") from error
                        raise
                    time.sleep(delay)  # after a 409, S3 asks for another attempt
                else:
                    return

    def release(self) -> None:
        with self._lock:
            current = self._fetch_current()
            if current and self._is_own_lease(current):
                self._bucket.delete_object(LEASE_OBJECT)

    def _write_object(self, current: dict[str, Any] | None) -> None:
        """Replace the lease object on condition that it is still `current`."""
        condition = {"IfMatch": current["ETag"]} if current else {"IfNoneMatch": "*"}
        content = {"Body": uuid.uuid4().bytes, "Metadata": self._owner}  # a new ETag each time
        with self._bucket.translate_errors():
            self._bucket.call_api("put_object", LEASE_OBJECT, **content, **condition)

    def _require_available(self, current: dict[str, Any] | None) -> None:
        if current and not self._is_own_lease(current) and _compute_age(current) < LEASE_SECONDS:
            raise self._build_conflict_error(unquote(current["Metadata"]["machine"]))

    def _is_own_lease(self, lease: dict[str, Any]) -> bool:
        return lease["Metadata"] == self._owner

    def _fetch_current(self) -> dict[str, Any] | None:
        with self._bucket.translate_errors():
            try:
                response = self._bucket.call_api("head_object", LEASE_OBJECT)
            except FileNotFoundError:
                return None
        # Some servers capitalise the names.
        return response | {
            "Metadata": {name.lower(): value for name, value in response["Metadata"].items()}
        }

    def _build_conflict_error(self, machine: str) -> UserError:
        return UserError(
            f"Another run, on {machine}, is using {self._bucket.url}. Wait for it, or choose "
            f"another `data_root`. If it was killed, try again in {LEASE_SECONDS} seconds."
        )


def _is_precondition_failure(error: BaseException | None) -> bool:
    """Return True if `error` is s3fs's translation of HTTP 412."""
    return isinstance(error, FileExistsError) or getattr(error, "errno", None) == errno.EINVAL


def _compute_age(response: dict[str, Any]) -> float:
    """Return the lease's age in seconds by the server's clock, as machines' clocks may differ."""
    now = parsedate_to_datetime(response["ResponseMetadata"]["HTTPHeaders"]["date"])
    return (now - response["LastModified"]).total_seconds()
