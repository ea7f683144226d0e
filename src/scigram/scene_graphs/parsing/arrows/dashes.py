"""Connection of the dashes of a dashed line."""

import cv2
import numpy as np

from scigram.scene_graphs.parsing.arrows.canvas import NO_NODE, Canvas

# In line heights.
MAX_DASH_LENGTH = 1.6
MAX_DASH_WIDTH = 0.4
MAX_GAP = 0.65
MIN_DASH_COUNT = 3


def connect_dashes(canvas: Canvas) -> np.ndarray:
    """Return the stroke mask, with each dash extended to the foreground that is in line with it."""
    mask, height = canvas.strokes.astype(np.uint8), canvas.line_height
    _, components, stats, centres = cv2.connectedComponentsWithStats(mask)
    is_small = (stats[:, 2:4].max(axis=1) <= MAX_DASH_LENGTH * height) & (stats[:, 4] > 5)
    labels = [
        label
        for label in np.flatnonzero(is_small).tolist()
        if canvas.owners[int(centres[label, 1]), int(centres[label, 0])] == NO_NODE
    ]
    for label in labels if len(labels) >= MIN_DASH_COUNT else []:
        left, top, width, rows, area = stats[label].tolist()
        points = np.argwhere(components[top : top + rows, left : left + width] == label)[:, ::-1]
        offsets = points + np.array([left, top]) - centres[label]
        direction = np.linalg.eigh(offsets.T @ offsets)[1][:, 1]
        length = np.ptp(offsets @ direction) + 1
        thickness = area / length
        if thickness <= min(MAX_DASH_WIDTH * height, length / 1.2):
            steps = np.arange(length / 2 - 2, length / 2 + MAX_GAP * height)[:, None] * direction
            for ray in (centres[label] + steps, centres[label] - steps):
                _draw_to_neighbor(mask, components, label, ray, thickness)
    return mask


def _draw_to_neighbor(
    mask: np.ndarray, components: np.ndarray, label: int, ray: np.ndarray, thickness: float
) -> None:
    """Draw `ray` from the component `label` up to the first other component that it meets."""
    pixels = ray.round().astype(int).clip(0, np.array(mask.shape[::-1]) - 1)
    met = components[pixels[:, 1], pixels[:, 0]]
    hits = np.flatnonzero((met != 0) & (met != label))
    if len(hits):
        start, end = pixels[0].tolist(), pixels[hits[0]].tolist()
        cv2.line(mask, start, end, 1, max(int(thickness) - 1, 2))
