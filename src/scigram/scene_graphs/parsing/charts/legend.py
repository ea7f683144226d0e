"""A chart's legend: lines of text that each have a swatch of another colour to their left."""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from scigram.images.bounding_box import BoundingBox
from scigram.protocols.models import TextBox
from scigram.scene_graphs.graph import Node
from scigram.scene_graphs.parsing.charts.colors import (
    MAX_COLOR_DISTANCE,
    compute_distance,
    find_dominant_color,
)
from scigram.scene_graphs.parsing.color_names import name_color
from scigram.scene_graphs.parsing.confidence import UNCERTAIN, score_text
from scigram.scene_graphs.parsing.lines import group_lines


class Swatch(NamedTuple):
    bbox: BoundingBox
    color: np.ndarray


class LegendEntry(NamedTuple):
    node: Node
    swatch: BoundingBox
    color: np.ndarray


def extract_legend(
    pixels: np.ndarray, lines: Sequence[TextBox], book_text: str
) -> tuple[list[LegendEntry], list[TextBox]]:
    """Return the legend's entries and the other `lines`. Two alike colours make it no legend."""
    candidates = {line: _find_swatches(pixels, line) for line in lines}
    found = {line: swatches for line, swatches in candidates.items() if swatches}
    groups = [
        [other for other in found if _are_alike(found[line][0].bbox, found[other][0].bbox, line)]
        for line in found
    ]
    members = max(groups, key=len, default=[])
    colors = [found[line][0].color for line in members]
    distances = [compute_distance(*pair) for pair in combinations(colors, 2)]
    if min(distances, default=0) < MAX_COLOR_DISTANCE:
        return [], list(lines)
    other_lines = [line for line in lines if line not in members]
    entries = []
    for index, line in enumerate(members):
        (swatch, color), *inner_swatches = found[line]
        text = re.sub(r"^[^\w(<>]+", "", line.text)  # OCR may read the swatch as a symbol
        confidence = score_text(text, line.confidence, book_text)
        is_wrapped = any(len(group_lines([line, o], lambda: pixels)) == 1 for o in other_lines)
        has_stray_letter = line.left < swatch.right - 1 and re.match(r"\w ", text)
        spans_two_entries = any(
            np.ptp(inner.color) > MAX_COLOR_DISTANCE for inner in inner_swatches
        )
        if spans_two_entries or is_wrapped or has_stray_letter:
            confidence = min(confidence, UNCERTAIN)
        node = Node(
            id=f"s{index}",
            text=text,
            bbox=BoundingBox.from_object(line)._replace(left=max(line.left, swatch.right + 1)),
            role="series",
            shape_bbox=swatch,
            color=name_color(color),
            confidence=confidence,
        )
        entries.append(LegendEntry(node, swatch, color))
    return entries, other_lines


def match_color(legend: Sequence[LegendEntry], color: np.ndarray) -> LegendEntry | None:
    """Return the entry of `legend` that has `color`, if one has."""
    nearest = min(legend, key=lambda entry: compute_distance(entry.color, color))
    return nearest if compute_distance(nearest.color, color) < MAX_COLOR_DISTANCE / 2 else None


def _find_swatches(pixels: np.ndarray, line: TextBox) -> list[Swatch]:
    """Return the solid patch or line sample at the start of `line`, then any inside its text."""
    box = BoundingBox.from_object(line)
    size = box.height
    window = BoundingBox(
        max(box.left - 4 * size, 0), max(box.top - 4, 0), box.right, box.bottom + 4
    )
    patch = pixels[window.slices]
    if not pixels[box.slices].size or box.width < size / 2:
        return []
    contrast = compute_distance(patch, find_dominant_color(pixels[box.slices]))
    mask = (contrast > MAX_COLOR_DISTANCE).astype(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    swatches = []
    for label in sorted(range(1, len(stats)), key=lambda label: stats[label, 0]):
        x, y, width, height, area = stats[label].tolist()
        bbox = BoundingBox(x, y, x + width, y + height).translate(window.left, window.top)
        is_inside = x > 0 and y > 0 and y + height < len(patch) and bbox.right < box.right - 2
        is_centred = abs(bbox.centre[1] - box.centre[1]) < 0.3 * size
        if not (is_inside and is_centred and bbox.right > box.left - size):
            continue
        component = labels[y : y + height, x : x + width] == label
        is_patch = min(width, height) > 0.35 * size and area > 0.9 * (width - 1) * (height - 1)
        is_thin = np.median(component.sum(axis=0)) < 0.35 * size or component[0].mean() < 0.3
        is_line = width > 0.8 * size and is_thin and component[height // 2].mean() > 0.95
        if is_patch or is_line:
            core = patch[y + height // 2, x + 1 : x + width - 1]
            swatches.append(Swatch(bbox, np.median(core, axis=0)))
    return swatches if swatches and swatches[0].bbox.left < box.left + size else []


def _are_alike(first: BoundingBox, second: BoundingBox, line: TextBox) -> bool:
    """Return True if two swatches have one width, and are in one column or in nearby rows."""
    row_distance = abs(first.centre[1] - second.centre[1]) / (line.bottom - line.top)
    is_aligned = abs(first.centre[0] - second.centre[0]) < 3 or row_distance < 4
    return is_aligned and abs(first.width - second.width) <= 0.25 * first.width
