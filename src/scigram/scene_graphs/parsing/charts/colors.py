"""Colour comparisons and runs of pixels."""

import numpy as np

MAX_COLOR_DISTANCE = 40  # of 255, between two pixels of one flat colour in a JPEG
MIN_CONTRAST = 60  # of a line or a glyph with its background


def compute_distance(pixels: np.ndarray, color: np.ndarray) -> np.ndarray:
    """Return the largest difference in any channel between `pixels` and `color`."""
    difference = np.abs(pixels.astype(np.int16) - np.asarray(color, np.int16))
    return np.maximum(np.maximum(difference[..., 0], difference[..., 1]), difference[..., 2])


def find_dominant_color(pixels: np.ndarray) -> np.ndarray:
    """Return the most frequent colour of `pixels`, which must not be empty."""
    colors = pixels.reshape(-1, 3)
    colors = colors[:: len(colors) // 5000 + 1]
    bins = (colors // 16).astype(int) @ (256, 16, 1)
    return np.median(colors[bins == np.bincount(bins).argmax()], axis=0)


def find_runs(mask: np.ndarray, max_gap: int = 0) -> list[tuple[int, int]]:
    """Return the start and exclusive end of each run of True, joined over gaps of `max_gap`."""
    indexes = np.flatnonzero(mask)
    groups = np.split(indexes, np.flatnonzero(np.diff(indexes) > max_gap + 1) + 1)
    return [(int(group[0]), int(group[-1]) + 1) for group in groups if len(group)]


def find_flat_runs(colors: np.ndarray, min_length: int) -> list[tuple[int, int]]:
    """Return the runs of one colour in the sequence `colors`."""
    runs, start = [], 0
    values = colors.astype(int).tolist()
    for index in range(1, len(values) + 1):
        reference = values[(start + index) // 2 if index - start > 1 else start]
        is_last = index == len(values)
        if is_last or any(abs(a - b) > 30 for a, b in zip(values[index], reference, strict=True)):
            if index - start >= min_length:
                runs.append((start, index))
            start = index
    return runs
