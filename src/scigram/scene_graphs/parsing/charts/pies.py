"""The slices of a flat pie chart whose printed percentages agree with their angles."""

import re
from collections.abc import Sequence
from math import atan2, degrees, dist, pi

import cv2
import numpy as np

from scigram.scene_graphs.graph import Mark, Node, Point
from scigram.scene_graphs.parsing.charts.colors import (
    compute_distance,
    find_dominant_color,
    find_flat_runs,
)
from scigram.scene_graphs.parsing.charts.legend import LegendEntry, match_color
from scigram.scene_graphs.parsing.confidence import CONFIRMED

PERCENTAGE = re.compile(r"\(?(\d{1,2}(?:\.\d+)?) ?%\)?")
MAX_PERCENT_ERROR = 1.5
MIN_SLICE_DEGREES = 5
MAX_LABEL_DISTANCE = 1.45  # from the centre, in radii


def read_slices(
    pixels: np.ndarray, nodes: Sequence[Node], legend: Sequence[LegendEntry]
) -> list[Mark]:
    """Return a mark for every slice, or [] if any slice has no name or no matching percentage."""
    disc = _find_disc(pixels)
    if not disc:
        return []
    centre, radius = disc
    nearby = [
        node
        for node in nodes
        if node.bbox.compute_distance(*centre) < MAX_LABEL_DISTANCE * radius
        and node.role != "title"
    ]
    marks = []
    for start, extent, color in _find_slices(pixels, centre, radius):
        texts = [node for node in nearby if (_compute_angle(node, centre) - start) % 360 < extent]
        percentages = [match for node in texts for match in PERCENTAGE.finditer(node.text)]
        names = [node for node in texts if PERCENTAGE.sub("", node.text).strip()]
        if legend:
            entry = match_color(legend, color)
            names = [entry.node] if entry else []
        if len(percentages) != 1 or len(names) != 1:
            return []
        value = float(percentages[0][1])
        if abs(value - extent / 3.6) > MAX_PERCENT_ERROR:
            return []
        marks.append(
            Mark(category=names[0].id, value=value, text=f"{value:g}%", confidence=CONFIRMED)
        )
    total = sum(mark.value or 0 for mark in marks)
    has_unique_names = len({mark.category for mark in marks}) == len(marks) > 1
    return marks if has_unique_names and abs(total - 100) <= MAX_PERCENT_ERROR else []


def _find_disc(pixels: np.ndarray) -> tuple[Point, float] | None:
    """Return the centre and radius of the largest solid shape, if it is a circle."""
    margin = min(pixels.shape[:2]) // 10 + 1
    background = find_dominant_color(np.concatenate([pixels[:, :margin], pixels[:, -margin:]], 1))
    mask: np.ndarray = (compute_distance(pixels, background) > 25).astype(np.uint8)
    kernel = np.ones((5, 5))
    mask = cv2.morphologyEx(cv2.morphologyEx(mask, cv2.MORPH_OPEN, kernel), cv2.MORPH_CLOSE, kernel)
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return None
    contour = max(contours, key=cv2.contourArea)
    (x, y), radius = cv2.minEnclosingCircle(contour)
    is_disc = radius > margin and cv2.contourArea(contour) > 0.92 * pi * radius**2
    return ((x, y), radius) if is_disc else None


def _find_slices(
    pixels: np.ndarray, centre: Point, radius: float
) -> list[tuple[float, float, np.ndarray]]:
    """Return the start and extent in degrees, clockwise, and the colour of each slice."""
    polar = cv2.warpPolar(pixels, (20, 360), centre, radius, cv2.INTER_NEAREST)
    ring = np.median(polar[:, 10:19], axis=1)
    first = int(compute_distance(ring, np.roll(ring, 1, axis=0)).argmax())
    ring = np.roll(ring, -first, axis=0)
    slices: list[tuple[int, np.ndarray]] = []
    for start, end in find_flat_runs(ring, MIN_SLICE_DEGREES):
        color = np.median(ring[start:end], axis=0)
        if not slices or compute_distance(color, slices[-1][1]) > 15:  # or text interrupted it
            slices.append((start, color))
    ends = [start for start, _ in slices[1:]] + [start + 360 for start, _ in slices[:1]]
    return [(s + first, end - s, color) for (s, color), end in zip(slices, ends, strict=True)]


def _compute_angle(node: Node, centre: Point) -> float:
    """Return the direction from `centre` to the nearer end of the text of `node`."""
    box = node.bbox
    inset = min(box.height, box.width) / 2
    ends = [(x, box.centre[1]) for x in (box.left + inset, box.right - inset)]
    x, y = min(ends, key=lambda end: dist(end, centre))
    return degrees(atan2(y - centre[1], x - centre[0]))
