"""The far end of a label's straight leader line."""

from collections.abc import Sequence

import cv2
import numpy as np

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Point
from scigram.scene_graphs.parsing.foreground import extract_text_region
from scigram.scene_graphs.parsing.leader_lines import LeaderLine, find_leader_lines

MAX_DEVIATION = 12  # degrees between a leader line and the direction of its first pixels
MIN_BRANCH_ANGLE = 8  # degrees between the branches of a forked leader line
MIN_DARKNESS = 0.7
MIN_LINE_DARKNESS = 0.75  # of a line that continues after a bend
MAX_LENGTH = 400  # pixels
# In line heights.
MIN_LENGTH = 1.0
END_RADIUS = 0.45


def find_anchor(
    pixels: np.ndarray, text: BoundingBox, others: Sequence[BoundingBox], line_height: float
) -> Point | None:
    """Return where the only leader line of `text` ends, or None if it bends, forks or is lost."""
    leaders = find_leader_lines(extract_text_region(pixels, text, line_height), others)
    if len(leaders) != 1:
        return None
    leader = leaders[0]
    degrees = np.arange(-50, 50.1, 0.3)
    directions = _rotate_direction(leader, degrees)
    start = np.array(leader.compute_point(3)) - 0.5
    # Thickened, since the fitted tip may be off the line's centre.
    lengths = _measure_runs(cv2.erode(pixels, np.ones((3, 3))), start, directions, leader)
    best = int(np.median(np.flatnonzero(lengths >= lengths.max() - 1)))
    branch_length = lengths[np.abs(degrees - degrees[best]) > MIN_BRANCH_ANGLE].max()
    is_forked = branch_length > max(0.5 * lengths[best], 1.2 * line_height)
    if abs(degrees[best]) > MAX_DEVIATION or lengths[best] < MIN_LENGTH * line_height or is_forked:
        return None
    end = start + lengths[best] * directions[best]
    arc = _rotate_direction(leader, degrees[best] + np.arange(-125, 126, 2))
    ring = _sample_darkness(pixels, end + END_RADIUS * line_height * arc[None], leader)
    normals = _rotate_direction(leader, degrees[best] + np.array([-90, 90]))
    flanks = end - 0.3 * line_height * directions[best] + max(4, 0.2 * line_height) * normals
    is_on_dark_area = _sample_darkness(pixels, flanks[None], leader).min() >= MIN_DARKNESS
    continues = is_on_dark_area or ring.max() > MIN_LINE_DARKNESS
    x, y = end.round().tolist()
    is_at_text = any(other.compute_distance(x, y) < 0.7 * line_height for other in others)
    is_outside = BoundingBox.from_array(pixels).compute_distance(x, y) > 0
    return None if continues or is_at_text or is_outside else (x, y)


def _rotate_direction(leader: LeaderLine, degrees: np.ndarray) -> np.ndarray:
    angles = np.arctan2(leader.dy, leader.dx) + np.radians(degrees)
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def _measure_runs(
    pixels: np.ndarray, start: np.ndarray, directions: np.ndarray, leader: LeaderLine
) -> np.ndarray:
    """Return the length of the dark run from `start` in each of `directions`."""
    steps = np.arange(min(max(pixels.shape) // 2, MAX_LENGTH))
    darkness = _sample_darkness(pixels, start + steps[:, None] * directions[:, None], leader)
    return (darkness >= MIN_DARKNESS).argmin(axis=1)  # 0 for a run that does not end


def _sample_darkness(pixels: np.ndarray, points: np.ndarray, leader: LeaderLine) -> np.ndarray:
    """Return the darkness at a grid of `points`, from 0 (white) to 1 (the colour of `leader`)."""
    colors = cv2.remap(
        pixels, points.astype(np.float32), None, cv2.INTER_LINEAR, borderValue=(255, 255, 255)
    )
    line_level = np.mean(list(bytes.fromhex(leader.colour[1:])))
    return (255 - cv2.cvtColor(colors, cv2.COLOR_RGB2GRAY)) / np.float32(max(255 - line_level, 1))
