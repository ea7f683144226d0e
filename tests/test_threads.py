from itertools import count, islice

import pytest

from scigram.core.threads import map_in_threads


def test_results_are_ordered_and_prefetching_is_bounded(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    items = count()
    assert list(islice(map_in_threads(str, items), 20)) == list(map(str, range(20)))
    assert next(items) < 30


def test_exception_is_raised_after_the_earlier_results():
    results = map_in_threads(lambda n: 1 // n, [1, 0, 1])
    assert next(results) == 1
    with pytest.raises(ZeroDivisionError):
        next(results)
