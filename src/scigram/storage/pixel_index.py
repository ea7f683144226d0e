"""Finds a stored PNG by its pixels.

The bytes of a PNG depend on the build of zlib. Without this index, an upgrade would give each
rendered image a new SHA-256, and repeat the training and the requests that use it.
"""

import hashlib
import io
import re
from contextlib import closing, suppress
from pathlib import Path

from PIL import Image

from scigram.core.errors import UserError
from scigram.images.decoding import DECODING_ERRORS
from scigram.storage.images import IMAGE_STORE_DIRECTORY, read_image, write_image
from scigram.storage.journal import JOURNAL_FILE, Journal

# As `encode_png` writes RGB: no chunk before the pixels, and a zlib header for a fast level.
RENDERED_HEADER = re.compile(rb"\x89PNG.{20}\x08\x02.{11}IDAT.[\x40-\x7f]", re.DOTALL)
HEADER_SIZE = 43
INDEX_KEY = "pixel index, version 1"


def store_by_pixels(data_root: Path, data: bytes) -> str:
    """Return the SHA-256 of a stored PNG with the pixels of `data`, or else store `data`."""
    if not RENDERED_HEADER.match(data):
        return write_image(data_root, data)
    store_directory = data_root / IMAGE_STORE_DIRECTORY
    with closing(Journal(data_root / JOURNAL_FILE)) as journal:
        if not journal.read_results([INDEX_KEY]):
            journal.write_results(_index_stored_images(store_directory) | {INDEX_KEY: b""})
        key = _compute_pixel_key(data)
        stored = journal.read_results([key])
        if key in stored:
            sha256 = stored[key].decode()
            with suppress(FileNotFoundError, UserError):  # it was pruned or damaged
                read_image(data_root, sha256)
                return sha256
        sha256 = write_image(data_root, data)
        journal.write_results({key: sha256.encode()})
    return sha256


def _index_stored_images(store_directory: Path) -> dict[str, bytes]:
    """Return the journal entries of the images that were rendered before the index existed."""
    entries = {}
    for path in sorted(store_directory.glob("??/[!.]*")):
        with suppress(*DECODING_ERRORS), path.open("rb") as file:
            header = file.read(HEADER_SIZE)
            if RENDERED_HEADER.match(header):
                key = _compute_pixel_key(header + file.read())
                entries[key] = path.name.encode()
    return entries


def _compute_pixel_key(data: bytes) -> str:
    image = Image.open(io.BytesIO(data), formats=["PNG"])
    return hashlib.sha256(f"pixels {image.size}".encode() + image.tobytes()).hexdigest()
