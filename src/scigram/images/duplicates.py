"""Duplicates: the same image at another size or in another format."""

from collections.abc import Sequence
from functools import cache, lru_cache

import cv2
import numpy as np
from PIL import Image

from scigram.core.progress import create_progress_bar
from scigram.core.threads import map_in_threads
from scigram.images.neighbours import find_close_hashes
from scigram.protocols.models import ImageStore

THUMBNAIL_SIDE = 32
FEATURE_COUNT = 128
MAX_COMPARISONS = 2  # at full size, for each image
MAX_SIDE = 1024
MAX_STRETCH = 1.03
LUMA_SIGMA = 0.8
CHROMA_SIGMA = 2.0  # JPEG stores chroma at half the resolution
AREA_KERNEL = np.ones((9, 9), np.uint8)
# Of 255. JPEG compression and resampling stay below these; another word or colour exceeds one.
MAX_LUMA_DIFFERENCE = 28
MAX_CHROMA_DIFFERENCE = 20
MAX_AREA_DIFFERENCE = 7


def find_originals(
    images: Sequence[str], hashes: np.ndarray, store: ImageStore, max_bits: int
) -> np.ndarray:
    """Return, for each image, the index of the earlier image that it duplicates, or its own.

    An image is compared with originals only, so a blurry thumbnail cannot chain two diagrams.
    Diagrams with one layout all have close hashes, so thumbnails select the pairs to decode.
    """
    indexes = _find_indexes_with_close_hash(hashes, max_bits)
    results = map_in_threads(lambda index: _compute_features(store.open(images[index])), indexes)
    features = np.array(
        list(create_progress_bar("Comparing images", "images", results, total=len(indexes)))
    )

    load_pixels = lru_cache(16)(lambda index: np.asarray(store.open(images[index])))
    row_hashes = hashes[indexes]
    is_original = np.ones(len(indexes), bool)
    originals = np.arange(len(images))
    for row, index in enumerate(create_progress_bar("Confirming duplicates", "images", indexes)):
        is_close = np.bitwise_count(row_hashes[:row] ^ row_hashes[row]) <= max_bits
        candidate_rows = np.flatnonzero(is_close & is_original[:row])
        for candidate_row in _find_nearest_rows(features, row, candidate_rows):
            if is_same_image(load_pixels(index), load_pixels(indexes[candidate_row])):
                originals[index] = indexes[candidate_row]
                is_original[row] = False
                break
    return originals


def _find_indexes_with_close_hash(hashes: np.ndarray, max_bits: int) -> np.ndarray:
    """Return the indexes of the hashes that are within `max_bits` of another, in order."""
    distinct_hashes, inverse, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    has_neighbour = counts > 1
    has_neighbour[find_close_hashes(distinct_hashes, max_bits)] = True
    return np.flatnonzero(has_neighbour[inverse])


def _compute_features(image: Image.Image) -> np.ndarray:
    """Return a random projection of the colour thumbnail, which about preserves distances."""
    thumbnail = image.resize((THUMBNAIL_SIDE, THUMBNAIL_SIDE), Image.Resampling.BILINEAR)
    return _get_projection() @ np.asarray(thumbnail.convert("YCbCr"), np.float32).ravel()


@cache
def _get_projection() -> np.ndarray:
    shape = (FEATURE_COUNT, 3 * THUMBNAIL_SIDE**2)
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def _find_nearest_rows(features: np.ndarray, row: int, candidate_rows: np.ndarray) -> np.ndarray:
    """Return the MAX_COMPARISONS `candidate_rows` that are nearest to `row`, nearest first."""
    differences = features[candidate_rows] - features[row]
    order = np.argsort(np.vecdot(differences, differences))
    return candidate_rows[order[:MAX_COMPARISONS]]


def is_same_image(first: np.ndarray, second: np.ndarray) -> bool:
    """Return True if no region of two RGB or greyscale images differs in luma or in colour."""
    aspect_ratios = [pixels.shape[1] / pixels.shape[0] for pixels in (first, second)]
    if max(aspect_ratios) / min(aspect_ratios) > MAX_STRETCH:
        return False
    height, width = min(first.shape[:2], second.shape[:2])
    scale = min(MAX_SIDE / max(height, width), 1)
    size = (max(round(width * scale), 1), max(round(height * scale), 1))
    channel_pairs = zip(_split_channels(first, size), _split_channels(second, size), strict=True)
    luma_pair, *chroma_pairs = channel_pairs
    if _has_channel_difference(*luma_pair, LUMA_SIGMA, MAX_LUMA_DIFFERENCE):
        return False
    return not any(
        _has_channel_difference(*pair, CHROMA_SIGMA, MAX_CHROMA_DIFFERENCE) for pair in chroma_pairs
    )


def _split_channels(pixels: np.ndarray, size: tuple[int, int]) -> Sequence[np.ndarray]:
    """Return the Y, Cr and Cb channels of `pixels`, resized to `size`."""
    resized = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    if resized.ndim == 2:
        resized = cv2.cvtColor(resized, cv2.COLOR_GRAY2RGB)
    return cv2.split(cv2.cvtColor(resized, cv2.COLOR_RGB2YCrCb))


def _has_channel_difference(
    first: np.ndarray, second: np.ndarray, sigma: float, max_difference: int
) -> bool:
    """Return True if a detail differs by more than `max_difference`, or if every pixel of an area
    differs by more than MAX_AREA_DIFFERENCE, as two pale fill colours do.
    """
    first, second = (cv2.GaussianBlur(channel, (0, 0), sigma) for channel in (first, second))
    difference = cv2.absdiff(first, second)
    if cv2.blur(difference, (3, 3)).max() > max_difference:
        return True
    return bool(cv2.erode(difference, AREA_KERNEL).max() > MAX_AREA_DIFFERENCE)
