"""Detection of a short, wide arrow, whose skeleton does not follow its axis."""

import cv2
import numpy as np

from scigram.scene_graphs.parsing.arrows.heads import LineEnd
from scigram.scene_graphs.parsing.arrows.strokes import Stroke

MAX_ASPECT_RATIO = 12  # of its length to its largest radius
MIN_SYMMETRY = 0.8  # the fraction of its area that is mirrored across its axis
MAX_SHAFT_WIDTH = 0.8  # relative to the head's
MAX_HEAD_AREA = 0.72  # as a fraction of its bounding box; a triangle has 0.5


def fit_block_arrow(stroke: Stroke) -> tuple[LineEnd, LineEnd] | None:
    """Return the tail and head of `stroke`, if it is one straight block arrow."""
    radius = stroke.radii.max()
    if radius < 0.2 * stroke.line_height or max(stroke.mask.shape) > MAX_ASPECT_RATIO * radius:
        return None
    notches = _find_notches(stroke.mask)
    if notches is None:
        return None
    centre, chord = notches.mean(axis=0), notches[1] - notches[0]
    normal = chord / np.hypot(*chord)
    offsets = np.argwhere(stroke.mask)[:, ::-1] - centre
    for axis in (normal[::-1] * (1, -1), normal[::-1] * (-1, 1)):
        along = offsets @ axis
        if _is_head_ahead(along, offsets @ normal):
            tail = LineEnd(centre + along.min() * axis, -axis, "plain")
            return tail, LineEnd(centre + along.max() * axis, axis, "head")
    return None


def _is_head_ahead(along: np.ndarray, across: np.ndarray) -> bool:
    """Return True if the points form a triangle where `along` is positive, and a shaft behind."""
    steps = (along - along.min()).round().astype(int)
    left, right = np.zeros((2, steps.max() + 1))
    np.maximum.at(left, steps, -across)
    np.maximum.at(right, steps, across)
    shaft, head = np.split(left + right, [round(-along.min())])
    if min(len(shaft), len(head)) < 4:
        return False
    is_symmetric = np.minimum(left, right).sum() >= MIN_SYMMETRY * np.maximum(left, right).sum()
    tapers = head.argmax() < 0.45 * len(head) and head.mean() <= MAX_HEAD_AREA * head.max()
    has_shaft = shaft[: len(shaft) * 2 // 3].max() <= MAX_SHAFT_WIDTH * head.max()
    return bool(is_symmetric and tapers and has_shaft and len(head) < 1.8 * head.max())


def _find_notches(mask: np.ndarray) -> np.ndarray | None:
    """Return the two deepest concavities of the outline of `mask`, if they are of similar depth."""
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    hull, points = cv2.convexHull(contours[0]), contours[0][:, 0]
    depths = np.array([cv2.pointPolygonTest(hull, point, True) for point in points.tolist()])
    shift = -int(depths.argmax())
    points, depths = np.roll(points, shift, axis=0), np.roll(depths, shift)
    on_hull = np.flatnonzero(depths < 1)
    second = int(on_hull[0] + depths[on_hull[0] : on_hull[-1] + 1].argmax())
    is_notch = depths[second] >= max(2, depths[0] / 2) and (points[0] != points[second]).any()
    return points[[0, second]] if is_notch else None
