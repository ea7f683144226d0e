"""Closed outlines, as arrays of points that are centred on the origin."""

from math import pi, tau
from random import Random

import numpy as np

from scigram.images.bounding_box import BoundingBox

ANGLES = np.linspace(0, tau, 48, endpoint=False)
CORNER_SIGNS = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])


def compute_bounds(points: np.ndarray) -> BoundingBox:
    return BoundingBox(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())


def convert_polar(angles: np.ndarray, radii: np.ndarray | float = 1.0) -> np.ndarray:
    """Return the Cartesian points. Angles increase clockwise, since y points down."""
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def rotate_points(points: np.ndarray, angle: float) -> np.ndarray:
    cosine, sine = np.cos(angle), np.sin(angle)
    return points @ np.array([[cosine, sine], [-sine, cosine]])


UNIT_CIRCLE = convert_polar(ANGLES)
CORNER_ARCS = convert_polar((np.arange(4)[:, None] + np.linspace(0, 1, 6)).ravel() * pi / 2)


def build_oval(width: float, height: float) -> np.ndarray:
    return UNIT_CIRCLE * (width / 2, height / 2)


def build_rectangle(width: float, height: float, corner_radius: float = 0) -> np.ndarray:
    radius = min(corner_radius, width / 2, height / 2)
    centres = CORNER_SIGNS * (width / 2 - radius, height / 2 - radius)
    return np.repeat(centres, 6, axis=0) + CORNER_ARCS * radius if radius else centres


def build_box_outline(box: BoundingBox, corner_radius: float = 0) -> np.ndarray:
    """Return the outline of `box`, at its position."""
    return build_rectangle(box.width, box.height, corner_radius) + box.centre


def build_regular_polygon(side_count: int, radius: float) -> np.ndarray:
    """Return a polygon that has a corner at the top."""
    return convert_polar(np.arange(side_count) * tau / side_count - pi / 2, radius)


def build_star(point_count: int, radius: float, inner_fraction: float = 0.5) -> np.ndarray:
    radii = np.tile([[radius], [radius * inner_fraction]], (point_count, 1))
    return build_regular_polygon(2 * point_count, 1) * radii


def build_blob(width: float, height: float, random: Random, roughness: float = 0.1) -> np.ndarray:
    """Return a smooth, irregular outline that lies within the oval of `width` and `height`."""
    radii = np.ones_like(ANGLES)
    for frequency in (2, 3, 4, 5):
        amplitude = random.random() * roughness * 2 / frequency
        radii += amplitude * np.sin(frequency * ANGLES + random.uniform(0, tau))
    return build_oval(width, height) * (radii / radii.max())[:, None]
