"""The ticks of a value axis, and whether values can be read from them."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil, floor, log10
from random import Random
from typing import NamedTuple

# In canvas units. A reader errs by about 1.5, which is 5% of MIN_READABLE_LENGTH.
MIN_READABLE_LENGTH = 30
MIN_VISIBLE_DIFFERENCE = 5
TOLERANCE = 1e-6


class Ticks(NamedTuple):
    values: tuple[float, ...]
    step: float

    def compute_fraction(self, value: float) -> float:
        """Return the position of `value`, from 0 at the first tick to 1 at the last."""
        return (value - self.values[0]) / (self.values[-1] - self.values[0])


def choose_ticks(
    values: Sequence[float], random: Random, max_count: int, includes_zero: bool = True
) -> Ticks:
    """Return at most `max_count` round ticks that span `values`, at best through all of them."""
    low, high = min(values), max(values)
    if includes_zero or low == high:
        low, high = min(low, 0), max(high, 0)
    if low == high:
        high = 1
    magnitude = 10.0 ** floor(log10(high - low))
    candidates = []
    for factor in (0.1, 0.2, 0.5, 1, 2, 5, 10):
        step = float(f"{factor * magnitude:.1g}")
        indexes = range(floor(low / step + TOLERANCE), ceil(high / step - TOLERANCE) + 1)
        candidates.append(Ticks(tuple(index * step for index in indexes), step))
    fitting = [ticks for ticks in candidates if len(ticks.values) <= max_count] or candidates[-1:]
    dense = [ticks for ticks in fitting if len(ticks.values) >= 5] or fitting[:1]
    aligned = [ticks for ticks in dense if all(is_on_grid(value, ticks.step) for value in values)]
    return random.choice(aligned or dense)


def is_on_grid(value: float, step: float) -> bool:
    """Return True if `value` is on a tick or halfway between two."""
    return abs(2 * value / step - round(2 * value / step)) < TOLERANCE


def are_readable(rows: Sequence[Sequence[float]], ticks: Ticks, axis_length: float) -> bool:
    """Return True if an axis shows each value within 5%, and the order in each row and column."""
    scale = axis_length / (ticks.values[-1] - ticks.values[0])
    for group in [*rows, *zip(*rows, strict=True)]:
        for value in group:
            if abs(value) * scale < MIN_READABLE_LENGTH and not is_on_grid(value, ticks.step):
                return False
        gaps = [high - low for low, high in pairwise(sorted(set(group)))]
        if gaps and min(gaps) * scale < MIN_VISIBLE_DIFFERENCE:
            return False
    return True
