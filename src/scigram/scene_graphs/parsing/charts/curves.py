"""The values of a chart's curves, or of its points, above the labels of the x axis."""

from collections.abc import Iterator

import cv2
import numpy as np

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Mark, Node
from scigram.scene_graphs.parsing.charts.colors import find_runs
from scigram.scene_graphs.parsing.charts.curve_masks import find_curve_masks
from scigram.scene_graphs.parsing.charts.plot_area import PlotArea
from scigram.scene_graphs.parsing.charts.scales import Scale, X

MAX_BRANCHING_FRACTION = 0.25  # of a curve's columns that have a second run of its colour
MIN_CURVE_FRACTION = 0.15  # the least extent of a piece of a curve, of the plot's width
MAX_SLOPE = 5
SLOPE_RADIUS = 6  # pixels


def read_curves(area: PlotArea, x_scale: Scale | None) -> list[Mark]:
    """Return a mark wherever exactly one curve of a series is above an x label."""
    columns = _locate_columns(area, x_scale)
    if len(columns) < 3:
        return []
    top, bottom = area.value_range
    right = columns[-1][1] + (columns[-1][1] - columns[-2][1]) / 2
    box = BoundingBox(area.scale.label_box.right + 1, max(round(top), 0), right, bottom)
    marks = []
    for series, mask in find_curve_masks(area, box):
        for category, x, y, error in _sample_curve(mask, columns, box, bool(series)):
            point = BoundingBox(x, y, x, y).pad(4)
            marks.append(area.create_mark(category, series, y, error, point))
    return marks if len(marks) > 1 else []


def _locate_columns(area: PlotArea, x_scale: Scale | None) -> list[tuple[Node, float]]:
    """Return each label of the x axis with its position. Words must be evenly spaced."""
    if x_scale:
        nodes = {node.bbox: node for node in area.nodes}
        ticks = [nodes[tick.bbox] for tick in x_scale.ticks]
        return list(zip(ticks, x_scale.positions, strict=True))
    labels = area.list_categories()
    centres = [label.bbox.centre[X] for label in labels]
    gaps = np.diff(centres)
    if len(gaps) < 2 or gaps.min() <= 0 or len({label.text for label in labels}) < len(labels):
        return []
    multiples = gaps / np.median(gaps)
    is_even = np.abs(multiples - np.maximum(multiples.round(), 1)).max() < 0.08
    return list(zip(labels, centres, strict=True)) if is_even else []


def _sample_curve(
    mask: np.ndarray, columns: list[tuple[Node, float]], box: BoundingBox, is_named: bool
) -> Iterator[tuple[Node, float, float, float]]:
    """Yield the label, x, y and error in pixels of each point that `mask` determines."""
    runs = [find_runs(column, max_gap=3) for column in mask.T]
    counts = np.array([len(column) for column in runs])
    if not counts.any() or (counts > 1).sum() > MAX_BRANCHING_FRACTION * (counts > 0).sum():
        return
    thickness = np.median([end - start for column in runs for start, end in column])
    if thickness > 0.06 * len(mask):  # a filled area
        return
    centres = np.array([sum(column[0]) / 2 if len(column) == 1 else np.nan for column in runs])
    _, labels, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(mask, np.ones((5, 5))))
    is_long = stats[:, 2:4].max(axis=1) > MIN_CURVE_FRACTION * mask.shape[1]
    for category, x in columns:
        column = int(x - box.left)
        nearby = [c for c in (column, column + 1, column - 1, column + 2) if 0 <= c < len(runs)]
        index = next((c for c in nearby if counts[c]), None)
        if index is None or counts[max(index - 2, 0) : index + 3].max() > 1:
            continue
        start, end = runs[index][0]
        is_stray = is_long[1:].any() and not is_long[labels[start, index]] and not is_named
        neighbours = centres[max(index - SLOPE_RADIUS, 0) : index + SLOPE_RADIUS + 1]
        slope = np.nanmax(np.abs(neighbours - centres[index])) / SLOPE_RADIUS
        is_clipped = start == 0 or end == len(mask)
        if is_stray or is_clipped or slope > MAX_SLOPE or end - start > max(0.06 * len(mask), 16):
            continue
        yield category, x, box.top + centres[index], slope * (1 + abs(index - column))
