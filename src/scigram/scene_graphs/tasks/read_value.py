"""The task `read_value`: the value of a bar, point, slice, cell or event, and the reverse."""

import re
from collections.abc import Iterator
from random import Random
from typing import Any

from scigram.scene_graphs.generators import AnswerType, Question
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.tasks.phrasing import Phrasing
from scigram.scene_graphs.tasks.values import (
    Reading,
    compute_difference,
    compute_min_gap,
    list_readings,
)

NUMBER = re.compile(r"-?\d{1,15}(\.\d+)?")
MAX_READING_COUNT = 16
VARIANTS = {"timeline": "date", "forces": "magnitude"}


def generate_questions(graph: SceneGraph, random: Random) -> Iterator[Question]:
    phrasing = Phrasing(graph, random, is_factual=True)
    readings = [reading for reading in list_readings(graph) if reading.text]
    readings.sort(key=lambda reading: reading[:2])
    readings = random.sample(readings, min(len(readings), MAX_READING_COUNT))
    min_gap = 2 * compute_min_gap(graph)
    for reading in readings:
        text = reading.text or ""
        slots: dict[str, Any] = {"b": reading.series} if reading.series else {}
        suffix = "_of_series" if reading.series else ""
        candidates = random.sample(readings, len(readings))
        if graph.diagram_type == "table":  # a column's header tells its kind of entry
            candidates = [other for other in candidates if other.series == reading.series]
        distinct = _select_distinct(reading, candidates, min_gap)
        answer_type: AnswerType = "number" if NUMBER.fullmatch(text) else "text"
        if graph.diagram_type == "timeline" and not reading.is_printed:
            answer_type = "choice"  # a tolerance relative to a year would accept any date
        if distinct or answer_type != "choice":
            distractors = [other.text or "" for other in distinct]
            yield phrasing.create_question(
                _select_variant(graph, reading) + suffix,
                text,
                distractors,
                answer_type,
                a=reading.category,
                **slots,
            )
        peers = [other for other in candidates if other.series == reading.series]
        others = [other.category for other in peers if _is_distinct(reading, other, min_gap)]
        if others and len(others) == len(peers) - 1 and reading.is_printed:
            is_complete = "values" in graph.complete and len(readings) == len(graph.marks)
            yield phrasing.create_question(
                f"value_owner{suffix}",
                reading.category,
                others,
                "text" if is_complete else "choice",
                c=text,
                **slots,
            )


def _select_variant(graph: SceneGraph, reading: Reading) -> str:
    if not reading.is_printed:
        return "estimate"
    if reading.series:
        return "cell" if graph.diagram_type == "table" else "value"
    return VARIANTS.get(graph.diagram_type, "value")


def _select_distinct(answer: Reading, candidates: list[Reading], min_gap: float) -> list[Reading]:
    """Return candidates that differ from `answer` and from each other, so no option stands out."""
    selected = [answer]
    for candidate in candidates:
        if all(_is_distinct(candidate, other, min_gap) for other in selected):
            selected.append(candidate)
    return selected[1:]


def _is_distinct(first: Reading, second: Reading, min_gap: float) -> bool:
    if first.is_printed and second.is_printed:
        return first.text != second.text
    return abs(compute_difference(first, second)) > min_gap
