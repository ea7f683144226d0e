"""Verification of an alignment. Different figures share wires, frames, axes and backgrounds.

The thresholds were chosen with benchmarks/copies_in_book.py.
"""

import cv2
import numpy as np

from scigram.images.edge_similarity import (
    MIN_EDGE_ENERGY,
    MIN_SIMILAR_COSINE,
    PATCH_SIZE,
    AlignedPair,
    compute_block_means,
    compute_edge_mask,
    compute_gradients,
    compute_patch_statistics,
)

MIN_LINE_PATCHES = 7  # the length of a straight line
MAX_CROSS_ENERGY = 0.05  # of a line's gradients along it, relative to those across it
MAX_LINE_FRACTION = 0.45  # of the matching edges; with more, the pair are line drawings
MIN_DETAIL_FRACTION = 0.7  # of the sparser image's other edges; with more matched, it is a copy
MIN_PARTIAL_OVERLAP = 0.5  # of the larger image, if fewer details match; less is a shared symbol
# Masks hide details and leave lines. A line drawing must reach each minimum of one row:
# the fractions of matching details, of matching lines, and of the larger image that overlaps.
LINE_DRAWING_MINIMUMS = ((0.6, 0, 0), (0.45, 0.85, 0), (0.1, 0.75, 0.9))
MIN_GREY_DIFFERENCE, GREY_TOLERANCE = 40, 8  # of 255
MIN_DIFFERING_FRACTION = 0.02  # of the overlap; resampling changes less
MIN_UNIFORM_FRACTION = 0.3  # of the pixels of a mask or a plain background, with one grey level


def verify_match(pair: AlignedPair) -> bool:
    """Return False if `pair` shares only straight lines, or only the background of two drawings."""
    *energies, product, coverage = compute_patch_statistics(pair)
    edges = [compute_edge_mask(energy, coverage) for energy in energies]
    is_parallel = product > MIN_SIMILAR_COSINE * np.sqrt(energies[0] * energies[1])
    matches = edges[0] & edges[1] & is_parallel
    lines = _find_lines(pair.first) & edges[0], _find_lines(pair.second) & edges[1]
    is_line = lines[0] | lines[1]
    detail_fraction = max(_compute_fraction(matches, mask & ~is_line) for mask in edges)
    if detail_fraction >= MIN_DETAIL_FRACTION:
        return True
    if pair.overlap_fraction < MIN_PARTIAL_OVERLAP:
        return False
    if _compute_fraction(is_line, matches) <= MAX_LINE_FRACTION:
        return not _has_different_foreground(pair)
    line_fraction = max(_compute_fraction(matches, mask) for mask in lines)
    fractions = np.array([detail_fraction, line_fraction, pair.overlap_fraction])
    return bool((fractions >= LINE_DRAWING_MINIMUMS).all(axis=1).any())


def _compute_fraction(part: np.ndarray, whole: np.ndarray) -> float:
    return int(np.count_nonzero(part & whole)) / max(int(np.count_nonzero(whole)), 1)


def _find_lines(grey: np.ndarray) -> np.ndarray:
    """Return True for each patch on a long horizontal or vertical edge."""
    x, y = (compute_block_means(values**2, PATCH_SIZE) for values in compute_gradients(grey))
    is_line = np.zeros(x.shape, bool)
    for across, along, shape in ((y, x, (1, MIN_LINE_PATCHES)), (x, y, (MIN_LINE_PATCHES, 1))):
        is_straight = (across > MIN_EDGE_ENERGY) & (along < MAX_CROSS_ENERGY * across)
        kernel = np.ones(shape, np.uint8)
        is_line |= cv2.morphologyEx(is_straight.view(np.uint8), cv2.MORPH_OPEN, kernel) > 0
    return is_line


def _has_different_foreground(pair: AlignedPair) -> bool:
    """Return True if the images share a painted background, and no mask explains their difference.

    On a plain background the shared part is the drawing, so it is a copy with other labels.
    """
    is_covered = pair.covered > 0
    differs = (cv2.absdiff(pair.first, pair.second) > MIN_GREY_DIFFERENCE) & is_covered
    if _compute_fraction(differs, is_covered) < MIN_DIFFERING_FRACTION:
        return False
    return all(
        _compute_modal_fraction(grey[region]) < MIN_UNIFORM_FRACTION
        for grey in (pair.first, pair.second)
        for region in (differs, is_covered)
    )


def _compute_modal_fraction(pixels: np.ndarray) -> float:
    """Return the largest fraction of `pixels` within GREY_TOLERANCE of one grey level."""
    window = np.ones(2 * GREY_TOLERANCE + 1)
    return float(np.convolve(np.bincount(pixels, minlength=256), window).max() / pixels.size)
