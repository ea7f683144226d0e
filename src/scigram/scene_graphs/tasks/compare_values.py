"""The task `compare_values`: the largest and smallest value, and the greater of two."""

from collections.abc import Iterator
from itertools import combinations
from random import Random
from typing import Any

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.tasks.phrasing import Phrasing
from scigram.scene_graphs.tasks.values import (
    Reading,
    compute_difference,
    compute_min_gap,
    group_by_series,
    list_readings,
)

MAX_PAIR_COUNT = 10  # of each series


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    if not graph.marks or graph.diagram_type == "timeline":  # `order` compares dates
        return
    phrasing, min_gap = Phrasing(graph, random, is_factual=True), compute_min_gap(graph)
    readings = sorted(list_readings(graph), key=lambda reading: reading[:2])
    groups = group_by_series(readings)
    comparisons = [pair for group in groups.values() for pair in combinations(group, 2)]
    comparisons = random.sample(comparisons, min(len(comparisons), MAX_PAIR_COUNT))
    for first, second in comparisons:
        difference = compute_difference(first, second)
        if abs(difference) <= min_gap:
            continue
        suffix, slots = _build_series_slots(first.series)
        # "Which is greater, 5 or 7?" would seem to ask about the categories themselves.
        variant = "compare" if any(map(str.isalpha, first.category)) else "compare_at"
        high, low = (first.category, second.category)[:: 1 if difference > 0 else -1]
        for term, answer, other in (("greater", high, low), ("smaller", low, high)):
            yield phrasing.create_question(
                variant + suffix,
                answer,
                [other],
                term=term,
                a=high,
                b=low,
                is_unordered=True,
                **slots,
            )
    is_complete = "values" in graph.complete and len(readings) == len(graph.marks)
    for series, group in groups.items():
        suffix, slots = _build_series_slots(series)
        names = {reading.category: reading for reading in group}
        has_all = is_complete and len(names) == len({reading.category for reading in readings})
        yield from _ask_extremes(phrasing, f"rank{suffix}", names, min_gap, has_all, **slots)
    if len(groups) > 1 and graph.diagram_type != "table":  # columns may differ in unit
        for category in dict.fromkeys(reading.category for reading in readings):
            names = {
                r.series: r for r in readings if r.category == category and r.value is not None
            }
            yield from _ask_extremes(
                phrasing, "rank_series", names, min_gap, is_complete, c=category
            )


def _build_series_slots(series: str) -> tuple[str, dict[str, Any]]:
    return ("_of_series", {"c": series}) if series else ("", {})


def _ask_extremes(
    phrasing: Phrasing,
    variant: str,
    readings: dict[str, Reading],
    min_gap: float,
    is_complete: bool,
    **slots: Any,
) -> Iterator[Question]:
    """Yield the questions for the largest and smallest of `readings`, which are keyed by name."""
    if len(readings) < 2:
        return
    for term, sign in (("largest", 1), ("smallest", -1)):
        answer = max(readings, key=lambda name: sign * (readings[name].value or 0))
        others = [
            name
            for name in phrasing.shuffle_texts(readings)
            if sign * compute_difference(readings[answer], readings[name]) > min_gap
        ]
        if is_complete and others and len(others) == len(readings) - 1:
            yield phrasing.create_question(variant, answer, others, term=term, **slots)
        elif others:
            yield phrasing.create_question(
                f"{variant}_among", answer, others, "choice", term=term, **slots
            )
