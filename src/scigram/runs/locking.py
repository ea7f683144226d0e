"""The lock that admits one run at a time to a `data_root`, local or on S3."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from scigram.core.errors import UserError
from scigram.core.full_disk import translate_disk_full_errors
from scigram.storage.mirror import Mirror


class DataRootLockedError(UserError):
    """Another process holds the lock."""


@contextmanager
def lock_data_root(settings: Mapping[str, Any]) -> Iterator[None]:
    """Lock the `data_root` of the globals `settings` for writing, and synchronize it with S3."""
    root, bucket = Path(settings["data_root"]), settings["bucket"]
    with (
        _hold_file_lock(root, bucket),
        translate_disk_full_errors(root),
        Mirror(bucket, root).keep_root_synchronized() if bucket else nullcontext(),
    ):
        yield


def refresh_working_copy(settings: Mapping[str, Any]) -> None:
    """Update the working copy of S3 for reading, unless a run has locked and so updated it."""
    bucket = settings["bucket"]
    if bucket:
        root = Path(settings["data_root"])
        with suppress(DataRootLockedError), _hold_file_lock(root, bucket):
            Mirror(bucket, root).pull_changes()


@contextmanager
def _hold_file_lock(root: Path, bucket: str | None) -> Iterator[None]:
    """Hold the lock of `root`. The operating system releases it if the process is killed."""
    lock = FileLock(root / ".lock", timeout=0)
    try:
        root.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise DataRootLockedError(
            f"Another run is using {bucket or root}. Wait for it, or choose another `data_root`."
        ) from error
    except OSError as error:
        setting = "working_copy" if bucket else "data_root"
        raise UserError(
            f"Cannot write to {root} ({error.strerror}). Set `{setting}` to a writable directory."
        ) from error
    try:
        yield
    finally:
        lock.release()
