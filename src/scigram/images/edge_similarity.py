"""The similarity of the edges of two aligned greyscale images."""

from typing import NamedTuple

import cv2
import numpy as np

MAX_ZOOM = 4
MIN_OVERLAP = 0.4  # fraction of the smaller image; less may be a single common word
# Gradients are sampled at every second pixel. A patch is 2x2 samples, and a cell 4x4 patches.
PATCH_SIZE, CELL_SIZE = 2, 4
MIN_CELLS, MIN_PATCHES = 40, 320  # lower bounds of the scores' denominators
MIN_EDGE_ENERGY = 48.0  # the mean squared gradient below which a region has no edge
MIN_SIMILAR_COSINE, MIN_IDENTICAL_SCORE = 0.75, 0.96
IDENTICAL_WEIGHT = 1.75  # patches are rarely identical by chance


class AlignedPair(NamedTuple):
    """Two greyscale images in the frame of the one with the lower resolution."""

    first: np.ndarray
    second: np.ndarray
    covered: np.ndarray  # 1 where both have pixels
    overlap_fraction: float  # of the larger image


def align_pair(first: np.ndarray, second: np.ndarray, transform: np.ndarray) -> AlignedPair | None:
    """Return the images aligned by `transform`, or None if the zoom or overlap is implausible."""
    area_ratio = abs(np.linalg.det(transform[:, :2]))
    if not 1 / MAX_ZOOM**2 < area_ratio < MAX_ZOOM**2:
        return None
    if area_ratio > 1:
        first, second, transform = second, first, cv2.invertAffineTransform(transform)
        area_ratio = 1 / area_ratio
    size = second.shape[::-1]
    covered = cv2.warpAffine(np.ones_like(first), transform, size, flags=cv2.INTER_NEAREST)
    overlap, areas = np.count_nonzero(covered), (first.size * area_ratio, second.size)
    if overlap < MIN_OVERLAP * min(areas) or min(size) <= 4 * PATCH_SIZE * CELL_SIZE:
        return None
    warped = cv2.warpAffine(first, transform, size, borderMode=cv2.BORDER_REPLICATE)
    return AlignedPair(warped, second, covered, float(overlap / max(areas)))


def compute_edge_similarity(first: np.ndarray, second: np.ndarray, transform: np.ndarray) -> float:
    """Return a score from 0 to 1. `transform` is the affine transform from `first` to `second`."""
    pair = align_pair(first, second, transform)
    if pair is None:
        return 0.0
    patches = compute_patch_statistics(pair)
    cell_score = _score_similar_cells(
        *(compute_block_means(values, CELL_SIZE) for values in patches)
    )
    return min(max(cell_score, IDENTICAL_WEIGHT * _score_identical_patches(*patches)), 1.0)


def compute_patch_statistics(pair: AlignedPair) -> list[np.ndarray]:
    """Return, per patch, each image's gradient energy, their dot product and the coverage."""
    (x, y), (second_x, second_y) = compute_gradients(pair.first), compute_gradients(pair.second)
    # Exclude the border, or any two framed images would match on their frames.
    coverage = cv2.erode(pair.covered[::2, ::2], np.ones((8, 8)), borderValue=(0,))[:-1, :-1]
    maps = (x * x + y * y, second_x * second_x + second_y * second_y, x * second_x + y * second_y)
    return [
        compute_block_means(values, PATCH_SIZE) for values in (*maps, coverage.astype(np.float32))
    ]


def _score_similar_cells(
    first: np.ndarray, second: np.ndarray, product: np.ndarray, coverage: np.ndarray
) -> float:
    """Return the fraction of the denser image's edge cells whose gradients are parallel in both."""
    edge_masks = compute_edge_mask(first, coverage), compute_edge_mask(second, coverage)
    matches = (
        edge_masks[0] & edge_masks[1] & (product > MIN_SIMILAR_COSINE * np.sqrt(first * second))
    )
    return float(matches.sum() / max(edge_masks[0].sum(), edge_masks[1].sum(), MIN_CELLS))


def _score_identical_patches(
    first: np.ndarray, second: np.ndarray, product: np.ndarray, coverage: np.ndarray
) -> float:
    """Return the fraction of the sparser image's edge patches that are identical in both.

    Masks over a lot of text change nearly every cell, but leave some patches unchanged.
    """
    edge_masks = compute_edge_mask(first, coverage), compute_edge_mask(second, coverage)
    matches = edge_masks[0] & edge_masks[1] & (2 * product > MIN_IDENTICAL_SCORE * (first + second))
    return float(matches.sum() / max(min(edge_masks[0].sum(), edge_masks[1].sum()), MIN_PATCHES))


def compute_edge_mask(energy: np.ndarray, coverage: np.ndarray) -> np.ndarray:
    return (energy > MIN_EDGE_ENERGY) & (coverage > 0.99)


def compute_gradients(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    smooth = cv2.GaussianBlur(grey, (0, 0), 1.5)[::2, ::2].astype(np.float32)
    return smooth[:-1, 1:] - smooth[:-1, :-1], smooth[1:, :-1] - smooth[:-1, :-1]


def compute_block_means(values: np.ndarray, side: int) -> np.ndarray:
    """Return the mean of each complete `side` by `side` block of `values`."""
    row_count, column_count = values.shape[0] // side, values.shape[1] // side
    cropped = values[: row_count * side, : column_count * side]
    return cv2.resize(cropped, (column_count, row_count), interpolation=cv2.INTER_AREA)
