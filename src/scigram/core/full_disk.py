"""Translation of the libraries' many disk-full errors into one UserError."""

import errno
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scigram.core.errors import UserError

DISK_FULL_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
SQLITE_DISK_FULL_CODES = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR_WRITE,
    sqlite3.SQLITE_IOERR_SHMSIZE,
)
MIN_FREE_BYTES = 2**20


@contextmanager
def translate_disk_full_errors(data_root: Path) -> Iterator[None]:
    """Raise UserError instead of an exception that a full disk under `data_root` has caused."""
    try:
        yield
    except Exception as error:
        causes = [cause for cause in _iterate_causes(error) if _is_disk_full_error(cause)]
        # A child process that could not write cannot write its error file either.
        if not causes and shutil.disk_usage(data_root).free >= MIN_FREE_BYTES:
            raise
        cause = " ".join(str(causes[-1] if causes else error).split())
        raise UserError(
            f"There is no room to write in {data_root} ({cause}). Nothing saved is lost. Free some "
            "space, for example with `scigram prune`, and the same command resumes."
        ) from error


def _iterate_causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _is_disk_full_error(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in DISK_FULL_ERRNOS
    is_rust_error = any(
        f"(os error {code})" in str(error) for code in DISK_FULL_ERRNOS
    )  # such as safetensors'
    return is_rust_error or getattr(error, "sqlite_errorcode", None) in SQLITE_DISK_FULL_CODES
