"""The random numbers of practice charts, tables, timelines and force diagrams."""

from itertools import pairwise
from random import Random

from scigram.scene_graphs.content.labels import LabelSampler
from scigram.scene_graphs.content.words import load_words

Values = tuple[tuple[float, ...], ...]
# Every value of a chart is a multiple of one unit: (unit, largest multiple).
SCALES = (
    *((1, 10), (1, 20), (1, 50), (1, 99), (2, 20), (5, 10), (5, 20), (10, 10), (10, 20)),
    *((20, 10), (50, 16), (100, 10), (0.1, 99), (0.5, 20), (1, 500)),
)
MIN_SLICE_PERCENT = 5


def sample_chart_values(row_count: int, column_count: int, random: Random) -> Values:
    """Return uniform values on one random scale. They are distinct within each column."""
    unit, max_multiple = random.choice(SCALES)
    columns = [random.sample(range(1, max_multiple + 1), row_count) for _ in range(column_count)]
    rows = zip(*columns, strict=True)
    return tuple(tuple(round(unit * multiple, 1) for multiple in row) for row in rows)


def sample_percentages(count: int, random: Random) -> Values:
    """Return `count` distinct whole percentages that sum to 100."""
    free_percent = 100 - count * MIN_SLICE_PERCENT
    while True:
        cuts = sorted(random.randint(0, free_percent) for _ in range(count - 1))
        sizes = [end - start for start, end in pairwise([0, *cuts, free_percent])]
        if len(set(sizes)) == count:
            return tuple((size + MIN_SLICE_PERCENT,) for size in sizes)


def sample_years(count: int, random: Random) -> Values:
    """Return `count` years in random order, far enough apart to be told apart on an axis."""
    step = random.choice((1, 2, 5, 10, 20))
    first = random.randint(1500, 2020 - 26 * step)
    positions = random.sample(range(13), count)
    return tuple((first + 2 * step * position + random.randrange(step),) for position in positions)


def sample_forces(count: int, random: Random) -> Values:
    """Return `count` distinct magnitudes, of which the largest is at most 5 times the smallest."""
    unit = random.choice((1, 1, 2, 5, 10, 50))
    return tuple((unit * multiple,) for multiple in random.sample(range(2, 11), count))


def sample_column(row_count: int, sampler: LabelSampler) -> list[str]:
    """Return the cells of one table column: numbers, terms, or a few repeated words."""
    random = sampler.random
    kind = random.random()
    if kind < 0.6:
        return [f"{value:g}" for (value,) in sample_chart_values(row_count, 1, random)]
    if kind < 0.85:
        return list(sampler.sample_words(row_count, max_length=12))
    return random.choices(random.choice(load_words()["cells"]), k=row_count)
