"""The layout of a whole diagram: its edges, enclosed regions and shapes."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.parsing.foreground import compute_gradient

EDGE_CONTRAST = 25
# In line heights.
MAX_LEADER_GAP = 0.6  # between a leader line and its shape
MAX_DASH_GAP = 0.4  # in an outline
MIN_WIDTH = 0.7
MIN_AREA = 5
MAX_PADDING = 2  # of a box around its text


@dataclass(frozen=True)
class DiagramLayout:
    pixels: np.ndarray
    line_height: float
    texts: Sequence[BoundingBox]
    edges: np.ndarray  # the edge mask, without the texts
    regions: np.ndarray  # the connected components between edges; 0 is an edge
    shape_mask: np.ndarray  # foreground connected to a shape, which trees and flow charts lack

    def is_boxed(self, text: BoundingBox) -> bool:
        """Return True if an outline closely encloses `text`, as in a flow chart or a table."""
        window = text.pad_pixels(MAX_PADDING * self.line_height)
        is_same_region = self.regions[window.slices] == self.regions[text.slices].max(initial=0)
        return not (is_same_region[[0, -1]].any() or is_same_region[:, [0, -1]].any())


def analyze_layout(
    pixels: np.ndarray, texts: Sequence[BoundingBox], line_height: float
) -> DiagramLayout:
    edges = compute_gradient(pixels) > EDGE_CONTRAST
    for text in texts:
        edges[text.slices] = False
    outlines = cv2.morphologyEx(
        edges.view(np.uint8), cv2.MORPH_CLOSE, _build_square_kernel(MAX_DASH_GAP * line_height)
    )
    _, regions = cv2.connectedComponents(1 - outlines, connectivity=4)
    shape_mask = _compute_shape_mask(edges, regions, texts, line_height)
    return DiagramLayout(pixels, line_height, texts, edges, regions, shape_mask)


def _compute_shape_mask(
    edges: np.ndarray, regions: np.ndarray, texts: Sequence[BoundingBox], height: float
) -> np.ndarray:
    """Return the foreground connected to a shape: a solid or outlined area without text."""
    background_regions = [
        regions[0, 0],
        regions[-1, -1],
        *(regions[t.slices].max(initial=0) for t in texts),
    ]
    filled = (edges | ~np.isin(regions, [0, *background_regions])).view(np.uint8)
    shapes = cv2.morphologyEx(filled, cv2.MORPH_OPEN, _build_square_kernel(MIN_WIDTH * height))
    _, components = cv2.connectedComponents(
        cv2.dilate(filled, _build_square_kernel(MAX_LEADER_GAP * height))
    )
    areas = np.bincount(components[shapes > 0])
    return np.isin(components, np.flatnonzero(areas >= MIN_AREA * height**2))


def _build_square_kernel(side: float) -> np.ndarray:
    return np.ones((int(side) | 1,) * 2, np.uint8)
