"""Checksums of the archives that `torch.save` writes, which `torch.load` does not verify.

The checksum is a trailer after the ZIP archive, so the file still opens with `torch.load`.
This module does not import torch.
"""

import hashlib
import os
import zipfile
from pathlib import Path
from typing import BinaryIO

TRAILER_PREFIX = b"scigram-sha256:"
TRAILER_SIZE = len(TRAILER_PREFIX) + hashlib.sha256().digest_size
CHUNK_SIZE = 2**20


def append_checksum(file: BinaryIO) -> None:
    """Append the trailer to `file`, which must be open for reading and writing."""
    content_size = file.seek(0, os.SEEK_END)
    file.write(_compute_trailer(file, content_size))


def has_valid_checksum(path: Path) -> bool:
    """Return True if `append_checksum` completed `path`, and no byte has changed since."""
    with path.open("rb") as file:
        content_size = file.seek(max(path.stat().st_size - TRAILER_SIZE, 0))
        return file.read() == _compute_trailer(file, content_size)


def is_intact_archive(path: Path) -> bool:
    """Return True if `path` matches its trailer or, if it has none, its members' CRC-32s."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - TRAILER_SIZE, 0))
        if file.read().startswith(TRAILER_PREFIX):
            return has_valid_checksum(path)
        try:
            with zipfile.ZipFile(file) as archive:
                return archive.testzip() is None
        except Exception:  # a corrupt header raises any of several unrelated types
            return False


def _compute_trailer(file: BinaryIO, content_size: int) -> bytes:
    checksum = hashlib.sha256()
    file.seek(0)
    for offset in range(0, content_size, CHUNK_SIZE):
        checksum.update(file.read(min(CHUNK_SIZE, content_size - offset)))
    return TRAILER_PREFIX + checksum.digest()
