import os

import pytest

from scigram.core import processes


def test_results_keep_their_order_and_only_the_crashing_item_is_lost(monkeypatch):
    def square_or_crash(number):
        return os._exit(1) if number == 11 else number**2

    monkeypatch.setattr(processes, "count_cores", lambda: 2)
    results = list(processes.map_in_processes(square_or_crash, range(20), "crashed"))
    assert results == ["crashed" if number == 11 else number**2 for number in range(20)]


def test_exception_in_a_worker_is_raised():
    with pytest.raises(ZeroDivisionError):
        list(processes.map_in_processes(lambda number: 1 / number, [1, 0], None))
