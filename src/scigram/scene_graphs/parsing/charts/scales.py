"""Linear and logarithmic scales, fitted to rows and columns of tick labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import floor, log10
from statistics import median

import numpy as np

from scigram.images.bounding_box import BoundingBox, compute_enclosing_box
from scigram.scene_graphs.parsing.charts.colors import compute_distance, find_dominant_color
from scigram.scene_graphs.parsing.charts.numbers import Number

X, Y = 0, 1
MIN_TICK_COUNT = 3
MAX_TICK_COUNT = 40
MIN_INLIER_FRACTION = 0.7
LABEL_ERROR, TICK_MARK_ERROR = 2.5, 1.2  # pixels, of a scale that was fitted to each
MAX_TICK_DISTANCE = 1.8  # pixels, of a mark that looks as if it is on the tick
FLATTENED_POWER = re.compile(r"10\d{1,2}")  # OCR reads 10² as 102


@dataclass(frozen=True)
class Scale:
    axis: int  # X or Y
    ticks: tuple[Number, ...]  # by increasing value
    is_log: bool
    slope: float  # pixels per unit, or per decade
    intercept: float
    error: float = LABEL_ERROR

    @property
    def step(self) -> float:
        return float(f"{np.diff([tick.value for tick in self.ticks]).min():.6g}")

    @property
    def label_box(self) -> BoundingBox:
        return compute_enclosing_box(tick.bbox for tick in self.ticks)

    @property
    def text_height(self) -> float:
        return median(tick.bbox.height for tick in self.ticks)

    @property
    def positions(self) -> list[float]:
        return [self.compute_position(tick.value) for tick in self.ticks]

    def compute_position(self, value: float) -> float:
        return self.slope * (log10(value) if self.is_log else value) + self.intercept

    def compute_value(self, position: float) -> float:
        value = (position - self.intercept) / self.slope
        return 10**value if self.is_log else value

    def round_value(self, position: float) -> float:
        """Return the value at `position`: a tick's if one is there, or else rounded within 2%."""
        for tick, tick_position in zip(self.ticks, self.positions, strict=True):
            if abs(tick_position - position) <= MAX_TICK_DISTANCE:
                return tick.value
        value = self.compute_value(position)
        magnitude = 10.0 ** floor(log10(value if self.is_log else self.step))
        for factor in (1, 0.5, 0.1, 0.05, 0.01):
            rounded = round(value / magnitude / factor) * magnitude * factor
            is_near = abs(self.compute_position(rounded) - position) <= TICK_MARK_ERROR
            if is_near and abs(rounded - value) <= 0.02 * abs(value):
                break
        return float(f"{rounded:.10g}")


def find_scales(pixels: np.ndarray, numbers: Sequence[Number], axis: int) -> list[Scale]:
    """Return the scales along `axis`, whose values increase to the right or upwards."""
    scales, remaining = [], list(numbers)
    while len(remaining) >= MIN_TICK_COUNT:
        groups = ([n for n in remaining if _are_aligned(n, seed, axis)] for seed in remaining)
        group = max(groups, key=len)
        if len(group) < MIN_TICK_COUNT:
            break
        remaining = [number for number in remaining if number not in group]
        if len(group) <= MAX_TICK_COUNT and (scale := _fit_labels(group, axis)):
            scales.append(_fit_tick_marks(pixels, scale))
    return scales


def _are_aligned(first: Number, second: Number, axis: int) -> bool:
    a, b = first.bbox, second.bbox
    if axis == X:
        return abs(a.top - b.top) < 0.4 * b.height
    return min(abs(a.right - b.right), abs(a.centre[X] - b.centre[X])) < 0.6 * b.height


def _fit_labels(labels: list[Number], axis: int) -> Scale | None:
    """Return the scale that most of `labels` agree on. A misread label is an outlier."""
    labels = sorted(labels, key=lambda label: label.value)
    tolerance = max(0.3 * median(label.bbox.height for label in labels), LABEL_ERROR)
    best = None
    for is_log in (False, True):
        usable = [label for label in labels if label.value > 0 or not is_log]
        values = np.array([log10(label.value) if is_log else label.value for label in usable])
        positions = np.array([label.bbox.centre[axis] for label in usable])
        inliers = _find_inliers(values, positions, tolerance)
        ticks = tuple(usable[index] for index in inliers)
        if len(ticks) < max(MIN_TICK_COUNT, MIN_INLIER_FRACTION * len(labels)):
            continue
        slope, intercept = np.polyfit(values[inliers], positions[inliers], 1)
        spacings = np.diff(values[inliers]) * slope * (1 if axis == X else -1)
        is_narrow_log = is_log and ticks[-1].value < 10 * ticks[0].value
        is_misread = all(FLATTENED_POWER.fullmatch(tick.text) for tick in ticks)
        if is_narrow_log or is_misread or spacings.min() <= 2 * tolerance:
            continue
        if best is None or len(ticks) > len(best.ticks):
            best = Scale(axis, ticks, is_log, float(slope), float(intercept))
    return best


def _find_inliers(values: np.ndarray, positions: np.ndarray, tolerance: float) -> np.ndarray:
    """Return the indexes of the most points that are within `tolerance` of a line through two."""
    best = np.array([], int)
    for first, last in combinations(range(len(values)), 2):
        if values[first] != values[last]:
            slope = (positions[last] - positions[first]) / (values[last] - values[first])
            residuals = positions[first] + slope * (values - values[first]) - positions
            best = max(best, np.flatnonzero(np.abs(residuals) <= tolerance), key=len)
    return best


def _fit_tick_marks(pixels: np.ndarray, scale: Scale) -> Scale:
    """Return `scale` fitted to the tick marks or grid lines next to its labels, if it has any."""
    box, depth = scale.label_box, round(1.6 * scale.text_height)
    if scale.axis == X:
        strip = pixels[max(int(box.top) - depth, 0) : max(int(box.top) - 1, 1)].swapaxes(0, 1)
    else:
        strip = pixels[:, int(box.right) + 1 : int(box.right) + depth]
    if not strip.size:
        return scale
    profile = compute_distance(strip, find_dominant_color(strip)).mean(axis=1)
    radius, values, positions = max(round(0.45 * scale.text_height), 3), [], []
    for position in scale.positions:
        start = max(round(position) - radius, 0)
        window = profile[start : round(position) + radius + 1]
        if len(window) and window.max() - np.median(window) > 12:
            peak = np.flatnonzero(window > (window.max() + np.median(window)) / 2)
            values.append((position - scale.intercept) / scale.slope)
            positions.append(start + peak.mean() + 0.5)
    inliers = _find_inliers(np.array(values), np.array(positions), TICK_MARK_ERROR)
    if len(inliers) < max(MIN_TICK_COUNT, 0.5 * len(scale.ticks)):
        return scale
    slope, intercept = np.polyfit(np.take(values, inliers), np.take(positions, inliers), 1)
    return replace(scale, slope=float(slope), intercept=float(intercept), error=TICK_MARK_ERROR)
