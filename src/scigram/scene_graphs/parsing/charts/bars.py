"""The bars of a vertical or horizontal bar chart, plain or grouped."""

from typing import NamedTuple

import numpy as np

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Mark, Node
from scigram.scene_graphs.parsing.charts.colors import (
    MAX_COLOR_DISTANCE,
    compute_distance,
    find_dominant_color,
    find_flat_runs,
    find_runs,
)
from scigram.scene_graphs.parsing.charts.legend import match_color
from scigram.scene_graphs.parsing.charts.plot_area import PlotArea
from scigram.scene_graphs.parsing.charts.scales import X

SCAN_OFFSET = 4  # pixels from the baseline: clear of the spine
MIN_BAR_WIDTH = 6
MAX_GRID_LINE_WIDTH = 3


class Bar(NamedTuple):
    start: int  # along the category axis
    end: int
    length: float  # from the baseline
    color: np.ndarray


def read_bars(area: PlotArea) -> tuple[list[Mark], bool]:
    """Return a mark for each bar, and whether no bar can be missing."""
    scale = area.scale
    is_horizontal = scale.axis == X
    baseline = round(area.baseline)
    # In this view, bars start at row 0 and grow towards higher rows.
    if is_horizontal:
        offset = 0
        view = area.pixels[: max(int(scale.label_box.top), 0), max(baseline, 0) :].swapaxes(0, 1)
    else:
        offset = int(scale.label_box.right)
        view = area.pixels[: max(baseline, 0), offset:][::-1]
    bars = _find_bars(view, abs(round(scale.positions[-1]) - baseline))
    categories = area.list_categories()
    marks, groups = [], _group_bars(bars, categories, 1 - scale.axis, offset, len(area.legend))
    for category, group in groups:
        for bar in group:
            entry = match_color(area.legend, bar.color) if area.legend else None
            if area.legend and not entry:
                continue
            start, end = bar.start + offset, bar.end + offset
            if is_horizontal:
                position = baseline + bar.length
                box = BoundingBox(baseline, start, position, end)
            else:
                position = baseline - bar.length
                box = BoundingBox(start, position, end, baseline)
            marks.append(
                area.create_mark(category, entry.node if entry else None, position, 0.5, box)
            )
    keys = {(mark.category, mark.series) for mark in marks}
    is_legend_missed = len(bars) >= 1.5 * len(groups) and not area.legend
    if len(marks) < 2 or len(keys) < len(marks) or is_legend_missed:
        return [], False
    return marks, len(marks) == len(bars) == len(categories) * max(len(area.legend), 1)


def _find_bars(view: np.ndarray, axis_length: int) -> list[Bar]:
    """Return the flat-topped bars that start at row 0 of `view`, or [] if any is stacked."""
    far_strip = view[axis_length * 3 // 4 : axis_length]
    if len(view) < 4 * SCAN_OFFSET or not far_strip.size:
        return []
    background, bars = find_dominant_color(far_strip), []
    for start, end in find_flat_runs(view[SCAN_OFFSET], MIN_BAR_WIDTH):
        color = np.median(view[SCAN_OFFSET, start:end], axis=0)
        is_margin = start == 0 or end == view.shape[1]
        if is_margin or compute_distance(color, background) < MAX_COLOR_DISTANCE:
            continue
        body = view[SCAN_OFFSET:, start + 1 : end - 1]
        is_filled = compute_distance(body, color) < MAX_COLOR_DISTANCE * 0.75
        runs = find_runs(is_filled.mean(axis=1) > 0.25, MAX_GRID_LINE_WIDTH)
        length = runs[0][1] if runs else 0
        has_flat_top = is_filled[max(length - 3, 0) : length].mean(axis=1).max(initial=0) > 0.8
        if not has_flat_top or length + 8 > len(body):
            continue
        beyond = body[length + 2 : length + 8]
        if (compute_distance(beyond, background) < MAX_COLOR_DISTANCE).mean() < 0.25:
            return []
        bars.append(Bar(start, end, length + SCAN_OFFSET + 0.5, color))
    width = np.median([bar.end - bar.start for bar in bars] or [0])
    return [bar for bar in bars if abs(bar.end - bar.start - width) <= max(3, 0.15 * width)]


def _group_bars(
    bars: list[Bar], categories: list[Node], axis: int, offset: int, series_count: int
) -> list[tuple[Node, list[Bar]]]:
    """Return each category with its bars, if it is centred on a bar for each series."""
    size, groups = max(series_count, 1), []
    for category in categories:
        centre = category.bbox.centre[axis] - offset
        for index in range(len(bars) - size + 1):
            group = bars[index : index + size]
            start, end = group[0].start, group[-1].end
            bar_width = group[0].end - start
            is_adjacent = end - start < 1.35 * size * bar_width
            if is_adjacent and abs((start + end) / 2 - centre) < max(0.3 * bar_width, 5):
                groups.append((category, group))
    starts = [group[0].start for _, group in groups]
    return [(category, group) for category, group in groups if starts.count(group[0].start) == 1]
