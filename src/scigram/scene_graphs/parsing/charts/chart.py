"""Parsing of a real chart or table into a scene graph."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL.Image import Image

from scigram.images.bounding_box import compute_enclosing_box
from scigram.protocols.models import TextBox
from scigram.scene_graphs.graph import Mark, Node, SceneGraph
from scigram.scene_graphs.parsing.charts.bars import read_bars
from scigram.scene_graphs.parsing.charts.curves import read_curves
from scigram.scene_graphs.parsing.charts.legend import LegendEntry, extract_legend
from scigram.scene_graphs.parsing.charts.numbers import extract_numbers
from scigram.scene_graphs.parsing.charts.pies import PERCENTAGE, read_slices
from scigram.scene_graphs.parsing.charts.plot_area import PlotArea
from scigram.scene_graphs.parsing.charts.scales import Scale, X, Y, find_scales
from scigram.scene_graphs.parsing.charts.tables import read_table
from scigram.scene_graphs.parsing.charts.texts import (
    assign_category_roles,
    assign_title_roles,
    build_nodes,
)
from scigram.scene_graphs.parsing.confidence import CONFIDENT

Fields = dict[str, Any]  # of a SceneGraph


def parse_chart(image: Image, lines: Sequence[TextBox], book_text: str = "") -> SceneGraph | None:
    """Return the chart or table that `image` shows, given its OCR `lines`, or None.

    A plot with two scales and no readable value has the type `figure`.
    """
    pixels = np.asarray(image.convert("RGB"))
    for parse in (_parse_plot, _parse_pie, _parse_table):
        if fields := parse(pixels, lines, book_text):
            return SceneGraph(width=image.width, height=image.height, **fields)
    return None


def _parse_plot(pixels: np.ndarray, lines: Sequence[TextBox], book_text: str) -> Fields:
    numbers, other_lines = extract_numbers(pixels, lines)
    x_scales, y_scales = (find_scales(pixels, numbers, axis) for axis in (X, Y))
    scales = y_scales + x_scales
    if not scales or len(x_scales) > 1 or len(y_scales) > 1:  # several panels, or a second axis
        return {}
    if len(scales) == 2 and not _are_adjacent(x_scales[0], y_scales[0]):
        return {}
    ticks = [tick for scale in scales for tick in scale.ticks]
    legend, other_lines = extract_legend(pixels, other_lines, book_text)
    nodes = build_nodes(pixels, other_lines, numbers, ticks, book_text)
    area = PlotArea(pixels, scales[0], nodes, numbers, legend)
    marks, is_complete = read_bars(area)
    diagram_type = "bar_chart"
    if not marks and y_scales:
        marks, diagram_type = read_curves(area, next(iter(x_scales), None)), "line_chart"
    if legend and _count_confident_series(marks, legend) < 2:
        marks = []  # a question on the only series left would not name it
    if not marks and len(scales) == 1:
        return {}
    nodes = assign_category_roles(nodes + [entry.node for entry in legend], marks)
    if marks and diagram_type == "bar_chart":  # such a text names a bar that was not found
        nodes = _demote_labels(nodes)
    boxes = [tick.bbox for tick in ticks] + [mark.bbox for mark in marks if mark.bbox]
    boxes += [node.bbox for node in nodes if node.role == "category"]
    return {
        "diagram_type": diagram_type if marks else "figure",
        "nodes": assign_title_roles(nodes, compute_enclosing_box(boxes)),
        "marks": marks,
        "value_step": None if area.scale.is_log else area.scale.step,
        "complete": ("values",) if is_complete else (),
    }


def _count_confident_series(marks: Sequence[Mark], legend: Sequence[LegendEntry]) -> int:
    series_ids = {mark.series for mark in marks if mark.confidence >= CONFIDENT}
    return sum(e.node.id in series_ids and e.node.confidence >= CONFIDENT for e in legend)


def _demote_labels(nodes: Sequence[Node]) -> list[Node]:
    return [n.model_copy(update={"role": "note"}) if n.role == "label" else n for n in nodes]


def _are_adjacent(x_scale: Scale, y_scale: Scale) -> bool:
    """Return True if the x labels are right of the y labels, and not above or far below them."""
    x_labels, y_labels = x_scale.label_box, y_scale.label_box
    x_margin, y_margin = 0.45 * x_labels.width, 0.7 * y_labels.height
    is_right = y_labels.centre[X] < x_labels.left + 1 < y_labels.right + x_margin + y_margin
    return is_right and y_labels.top < x_labels.top < y_labels.bottom + y_margin


def _parse_pie(pixels: np.ndarray, lines: Sequence[TextBox], book_text: str) -> Fields:
    if sum(bool(PERCENTAGE.search(line.text)) for line in lines) < 2:
        return {}
    legend, other_lines = extract_legend(pixels, lines, book_text)
    nodes = build_nodes(pixels, other_lines, [], [], book_text)
    marks = read_slices(pixels, nodes, legend)
    if not marks:
        return {}
    nodes = _demote_labels(assign_category_roles(nodes + [entry.node for entry in legend], marks))
    for index, node in enumerate(nodes):
        if node.role == "category":
            name = " ".join(PERCENTAGE.sub("", node.text).split()).strip(" ,:-–—")
            nodes[index] = node.model_copy(update={"text": name})
    return {"diagram_type": "pie_chart", "nodes": nodes, "marks": marks, "complete": ("values",)}


def _parse_table(pixels: np.ndarray, lines: Sequence[TextBox], book_text: str) -> Fields:
    nodes, marks = read_table(pixels, lines, book_text)
    return {"diagram_type": "table", "nodes": nodes, "marks": marks} if marks else {}
