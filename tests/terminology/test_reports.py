import json

import numpy as np
import pandas as pd
import pytest

from scigram.pipelines.terminology.reports import MAX_PLOTTED_SUBJECTS, describe_terms, draw_overlap


def build_tables(subject_count):
    """Return terms and topics. Each subject has "water" and one unique term; "time" is rejected."""
    rows = [(0, "time", 9, 1.0, "not_weird")]
    for i in range(subject_count):
        rows += [(i, "water", 2, 5.0, None), (i, f"own {i}", 1, np.inf, None)]
    terms = pd.DataFrame(rows, columns=["topic_id", "term", "count", "weirdness", "rejected"])
    return terms, pd.DataFrame({"topic_id": i, "subject": f"s{i}"} for i in range(subject_count))


def test_statistics_count_distinct_terms():
    statistics = json.loads(json.dumps(describe_terms(*build_tables(3)), allow_nan=False))
    assert (statistics["candidates"], statistics["terms"], statistics["seen_once"]) == (5, 4, 3)
    assert statistics["percent_removed"] == {"not_weird": 20}
    assert next(iter(statistics["most_frequent"].items())) == ("water", 6)
    assert statistics["highest_weirdness"] == {"water": 5}
    assert statistics["in_all_subjects"] == 1
    assert {"subjects": ["s0", "s1", "s2"], "terms": 1} in statistics["overlap"]


@pytest.mark.parametrize(
    ("subject_count", "heights"),
    [(1, [2]), (2, [1] * 3), (3, [1] * 4), (30, [1] * MAX_PLOTTED_SUBJECTS)],
)
def test_overlap_plot_has_one_bar_per_subject_set(subject_count, heights):
    bars, dots = draw_overlap(*build_tables(subject_count)).axes
    assert [bar.get_height() for bar in bars.patches] == heights
    assert len(dots.get_yticklabels()) == min(subject_count, MAX_PLOTTED_SUBJECTS)
