"""The values of a chart, table or timeline, as a reader can take them from the image."""

from math import floor, log10
from typing import NamedTuple

from scigram.scene_graphs.graph import Mark, SceneGraph

MIN_STEP_GAP = 0.4  # between two values that are read from an axis, in tick intervals
MIN_RELATIVE_GAP = 0.12  # between two sizes that have no axis, of the largest


class Reading(NamedTuple):
    category: str
    series: str  # empty if the diagram has one series or none
    value: float | None
    text: str | None  # printed, or rounded from the axis; null if the diagram gives no number
    is_printed: bool


def list_readings(graph: SceneGraph) -> list[Reading]:
    """Return a reading for each mark that its category and series identify, in the marks' order."""
    texts = {node.id: node.text for node in graph.nodes}
    has_series = graph.diagram_type == "table" or len({mark.series for mark in graph.marks}) > 1
    keys = [(mark.category, mark.series) for mark in graph.marks]
    return [
        Reading(
            texts[mark.category],
            texts[mark.series] if has_series and mark.series else "",
            mark.value,
            _format_value(mark, graph.value_step),
            bool(mark.text),
        )
        for mark, key in zip(graph.marks, keys, strict=True)
        if keys.count(key) == 1 and (mark.series or not has_series or graph.diagram_type == "table")
    ]


def group_by_series(readings: list[Reading]) -> dict[str, list[Reading]]:
    """Return the `readings` that have a numeric value, by series."""
    groups: dict[str, list[Reading]] = {}
    for reading in readings:
        if reading.value is not None:
            groups.setdefault(reading.series, []).append(reading)
    return groups


def compute_min_gap(graph: SceneGraph) -> float:
    """Return the difference that two values must exceed for a reader to see which is greater."""
    if all(mark.text for mark in graph.marks):
        return 0
    if graph.value_step:
        return MIN_STEP_GAP * graph.value_step
    return MIN_RELATIVE_GAP * max(abs(mark.value or 0) for mark in graph.marks)


def compute_difference(first: Reading, second: Reading) -> float:
    """Return the value of `first` minus that of `second`, or 0 if their printed texts are equal."""
    if first.value is None or second.value is None:
        return 0
    return 0 if first.is_printed and first.text == second.text else first.value - second.value


def _format_value(mark: Mark, step: float | None) -> str | None:
    if mark.text or mark.value is None or not step:
        return " ".join((mark.text or "").split()) or None
    return f"{round(mark.value, 1 - floor(log10(step))) + 0:.10g}"
