"""Validation of a downloaded or local image: its size, perceptual hash and rejection reason."""

import re
from typing import NamedTuple

import imagehash
import numpy as np
from PIL import Image, UnidentifiedImageError

from scigram.images.decoding import normalize_image, open_image_lazily
from scigram.images.luma import read_luma

MAX_PIXELS = 50_000_000
MIN_SIDE = 50
MAX_ASPECT = 10
FOREGROUND_CONTRAST = 16  # of 255; JPEG noise stays under it
MIN_FOREGROUND_PIXELS = 20
THUMBNAIL_SIZE = (32, 32)  # the size that imagehash.phash resizes to

_HTML = re.compile(rb"<(!doctype\s+html|html|head|body|title|script|h1)\b", re.IGNORECASE)


class Inspection(NamedTuple):
    """The displayed size (0 if unknown), the perceptual hash (0 if rejected) and the reason."""

    width: int = 0
    height: int = 0
    phash: int = 0
    rejected: str | None = None


def inspect_image(data: bytes, max_pixels: int = MAX_PIXELS) -> Inspection:
    """Return the inspection of `data`. Invalid data is rejected and raises no exception."""
    try:
        return _inspect_image_or_raise(data, max_pixels)
    except UnidentifiedImageError:
        return Inspection(rejected="html_page" if _HTML.search(data[:4096]) else "not_an_image")
    except Image.DecompressionBombError, Image.DecompressionBombWarning:
        return Inspection(rejected="too_many_pixels")
    except Exception:  # decoders raise many exception types
        return Inspection(rejected="damaged")


def _inspect_image_or_raise(data: bytes, max_pixels: int) -> Inspection:
    image = open_image_lazily(data)
    if reason := _check_size(*image.size, max_pixels):
        return Inspection(*image.size, rejected=reason)
    image.info.pop("icc_profile", None)  # so that a copy without it gets the same hash
    luma = read_luma(image, data)
    thumbnail = luma.resize(THUMBNAIL_SIZE, Image.Resampling.LANCZOS)
    if np.ptp(np.asarray(thumbnail)) <= FOREGROUND_CONTRAST and _is_blank(normalize_image(image)):
        return Inspection(*luma.size, rejected="blank")
    return Inspection(*luma.size, int(str(imagehash.phash(thumbnail)), 16))


def _check_size(width: int, height: int, max_pixels: int) -> str | None:
    """Return the rejection reason for an image of this size, or None."""
    if width * height > max_pixels:
        return "too_many_pixels"
    if max(width, height) > MAX_ASPECT * min(width, height):
        return "too_thin"
    return "too_small" if min(width, height) < MIN_SIDE else None


def _is_blank(image: Image.Image) -> bool:
    """Return True if `image` has no foreground at full size and in colour, so thin lines count."""
    counts = np.reshape(image.histogram(), (3, 256))
    is_foreground = (
        np.abs(np.arange(256) - counts.argmax(axis=1, keepdims=True)) > FOREGROUND_CONTRAST
    )
    return bool((counts * is_foreground).sum(axis=1).max() < MIN_FOREGROUND_PIXELS)
