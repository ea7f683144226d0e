"""The image store's files: original bytes, each stored once under its SHA-256."""

import hashlib
import os
from pathlib import Path

from PIL.Image import Image

from scigram.core.errors import UserError
from scigram.core.files import write_atomically
from scigram.images.decoding import decode

IMAGE_STORE_DIRECTORY = "02_intermediate/image_store"


def get_image_path(data_root: Path, sha256: str) -> Path:
    return data_root / _get_relative_path(sha256)


def _get_relative_path(sha256: str) -> str:
    return f"{IMAGE_STORE_DIRECTORY}/{sha256[:2]}/{sha256}"


def is_stored(data_root: Path, sha256: str) -> bool:
    """Return True if the file exists and is not empty, as it may be after a power failure."""
    try:  # without Path, which is slow: every run calls this for every image
        return os.stat(f"{data_root}/{_get_relative_path(sha256)}").st_size > 0  # noqa: PTH116
    except FileNotFoundError:
        return False


def read_image(data_root: Path, sha256: str) -> bytes:
    path = get_image_path(data_root, sha256)
    if hashlib.sha256(data := path.read_bytes()).hexdigest() != sha256:
        path.unlink(missing_ok=True)  # so that the next run finds it missing
        raise UserError(
            f"The stored image {path} was damaged, and has been removed. "
            "The same command recreates it."
        )
    return data


def open_image(data_root: Path, sha256: str) -> Image:
    return decode(read_image(data_root, sha256))


def write_image(data_root: Path, data: bytes) -> str:
    """Store `data` unless it is already stored, and return its SHA-256."""
    sha256 = hashlib.sha256(data).hexdigest()
    if not is_stored(data_root, sha256):
        with write_atomically(get_image_path(data_root, sha256), flush=False) as staging_path:
            staging_path.write_bytes(data)
    return sha256
