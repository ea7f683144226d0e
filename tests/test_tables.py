import pandas as pd
import pytest

from scigram.core import tables

TYPES = {"number": "int64", "text": "str"}


@pytest.mark.parametrize("count", [0, 1, 4, 5])
def test_table_conversion_is_independent_of_the_chunk_count(count, monkeypatch):
    monkeypatch.setattr(tables, "CHUNK_ROW_COUNT", 2)
    rows = [{"number": number, "text": "late" if number > 2 else None} for number in range(count)]
    table = tables.build_table(iter(rows), TYPES)
    pd.testing.assert_frame_equal(table, pd.DataFrame(rows, columns=[*TYPES]).astype(TYPES))
    assert list(tables.iterate_records(table)) == rows
