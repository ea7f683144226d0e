"""The pixels of each series of a line chart."""

import cv2
import numpy as np

from scigram.images.bounding_box import BoundingBox, compute_enclosing_box
from scigram.scene_graphs.graph import Node
from scigram.scene_graphs.parsing.charts.colors import (
    MAX_COLOR_DISTANCE,
    compute_distance,
    find_dominant_color,
)
from scigram.scene_graphs.parsing.charts.plot_area import PlotArea

MIN_CHROMA = 22  # in CIELAB, from the background
MAX_HUE_DIFFERENCE = np.radians(18)
MIN_DOMINANT_FRACTION = 0.9  # of the coloured pixels; with less, there are several series
MIN_LINE_CONTRAST = 70
MIN_RULE_FRACTION = 0.45  # of the plot's side, that a grid line or a spine covers
MIN_CURVE_FRACTION = 0.3  # of the plot's width


def find_curve_masks(area: PlotArea, box: BoundingBox) -> list[tuple[Node | None, np.ndarray]]:
    """Return a mask of `box` for each series of the legend, or for the only series."""
    patch = area.pixels[box.slices]
    if min(patch.shape[:2]) < 20:
        return []
    background = find_dominant_color(patch)
    a, b = np.moveaxis(_convert_to_ab(patch) - _convert_to_ab(background[None, None]), 2, 0)
    is_colored = np.hypot(a, b) > MIN_CHROMA
    if area.legend:
        return _split_by_legend(area, box, patch, is_colored)
    is_gray = (compute_distance(patch, background) > MIN_LINE_CONTRAST) & ~is_colored
    is_gray &= cv2.dilate(is_colored.astype(np.uint8), np.ones((5, 5))) == 0
    for node in area.nodes:
        is_gray[node.bbox.pad(1).translate(-box.left, -box.top).slices] = False
    gray_curves = _extract_curves(is_gray)
    if is_colored.sum() < patch.shape[1] / 2:
        return [(None, gray_curves)]
    directions = (a + 1j * b)[is_colored]
    is_dominant = np.abs(np.angle(directions / (directions.sum() or 1))) < MAX_HUE_DIFFERENCE
    if gray_curves.any() or is_dominant.mean() < MIN_DOMINANT_FRACTION:
        return []
    return [(None, is_colored.astype(np.uint8))]


def _convert_to_ab(pixels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(pixels.astype(np.uint8), cv2.COLOR_RGB2LAB)[..., 1:].astype(np.float32)


def _split_by_legend(
    area: PlotArea, box: BoundingBox, patch: np.ndarray, is_colored: np.ndarray
) -> list[tuple[Node | None, np.ndarray]]:
    """Return the mask of each coloured series. A gray one is too like the grid and the text."""
    boxes = [part for entry in area.legend for part in (entry.swatch, entry.node.bbox)]
    is_colored[compute_enclosing_box(boxes).pad(3).translate(-box.left, -box.top).slices] = False
    distances = np.array([compute_distance(patch, entry.color) for entry in area.legend])
    is_matched = is_colored & (distances.min(axis=0) < MAX_COLOR_DISTANCE * 0.75)
    nearest = distances.argmin(axis=0)
    masks: list[tuple[Node | None, np.ndarray]] = []
    for index, entry in enumerate(area.legend):
        mask = (is_matched & (nearest == index)).astype(np.uint8)
        # The antialiased edge of one series can have the colour of another.
        masks.append((entry.node, cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((2, 1)))))
    return masks


def _extract_curves(mask: np.ndarray) -> np.ndarray:
    """Return the wide components of `mask` that remain without its grid lines and spines."""
    rules = (mask.mean(axis=1, keepdims=True) > MIN_RULE_FRACTION) | (
        mask.mean(axis=0) > MIN_RULE_FRACTION
    )
    is_rule = cv2.dilate(rules.astype(np.uint8), np.ones((3, 3))) > 0
    remainder = (mask & ~is_rule).astype(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(remainder, np.ones((3, 3))))
    is_wide = stats[:, cv2.CC_STAT_WIDTH] > MIN_CURVE_FRACTION * mask.shape[1]
    return remainder * is_wide[labels]
