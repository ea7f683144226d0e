"""Classification of a line's end by its width profile: plain, an arrowhead, or unknown."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from scigram.scene_graphs.parsing.arrows.paths import Path
from scigram.scene_graphs.parsing.arrows.skeleton import measure_arc_lengths
from scigram.scene_graphs.parsing.arrows.strokes import MAX_SPUR_LENGTH, Stroke

EndKind = Literal["plain", "head", "unknown"]
MIN_CENTROID = 0.545  # of an arrowhead, as a fraction of its length from the tip
MAX_HEAD_LENGTH = 1.8  # in line heights, for a thin line


@dataclass(frozen=True, eq=False)
class LineEnd:
    tip: np.ndarray
    direction: np.ndarray  # a unit vector that points out of the line
    kind: EndKind


def classify_end(points: np.ndarray, path: Path, stroke: Stroke) -> LineEnd:
    """Return the end of `path` at the first of `points`, which are its points in either order."""
    height, arcs = stroke.line_height, measure_arc_lengths(points)
    radii = stroke.radii[points[:, 1], points[:, 0]]
    radius = float(radii[arcs <= 2 * height].max())
    # The skeleton's last pixels may bend towards a corner of the end.
    near = min(0.7 * radius, arcs[-1] / 4)
    samples = np.searchsorted(arcs, [near, near + max(0.7 * height, 2.5 * radius)])
    inner, outer = points[samples.clip(0, len(points) - 1)]
    direction = (inner - outer) / max(np.hypot(*(inner - outer)), 1)
    tip = inner + direction * _measure_run(stroke.mask, inner, direction, near + 2 * radius + 2)
    axis = np.vstack([np.linspace(tip, inner, 12, endpoint=False), points[samples[0] :]])
    length = max(MAX_HEAD_LENGTH * height, 6 * radius)
    left, right = _measure_profile(axis, length, path, stroke)
    return LineEnd(tip, direction, _classify_profile(left, right))


def _measure_run(mask: np.ndarray, start: np.ndarray, direction: np.ndarray, limit: float) -> int:
    """Return how far `mask` extends from `start` in `direction`, up to `limit` pixels."""
    ray = (start + np.arange(int(limit) + 1)[:, None] * direction).round().astype(int)
    x, y = ray.clip(0, np.array(mask.shape[::-1]) - 1).T
    return max(int(np.append(mask[y, x], False).argmin()) - 1, 0)


def _measure_profile(
    axis: np.ndarray, length: float, path: Path, stroke: Stroke
) -> tuple[np.ndarray, np.ndarray]:
    """Return the line's extent to the left and right of `axis`, at each pixel from its tip."""
    from scipy.ndimage import gaussian_filter1d  # slow to import
    from scipy.spatial import KDTree

    arcs = measure_arc_lengths(axis)
    steps = np.arange(0, max(min(length + 4, arcs[-1]), 2))
    centres = np.stack([np.interp(steps, arcs, values) for values in axis.T], axis=1)
    tangents = gaussian_filter1d(np.gradient(centres, axis=0), 4, axis=0)
    normals = tangents[:, ::-1] * (1, -1) / (np.hypot(*tangents.T)[:, None] + 1e-6)
    offsets = np.arange(-int(length / 2), int(length / 2) + 0.5, 0.5)
    grid = centres[:, None] + offsets[None, :, None] * normals[:, None]
    x, y = np.moveaxis(
        grid.round().astype(int).clip(0, np.array(stroke.mask.shape[::-1]) - 1), 2, 0
    )
    is_own = stroke.mask[y, x]
    other_lines = [
        segment.points
        for segment in stroke.segments
        if segment not in path.segments and segment.length > MAX_SPUR_LENGTH * stroke.line_height
    ]
    if other_lines:
        distances = KDTree(np.vstack(other_lines)).query(grid[is_own])[0]
        is_own[is_own.copy()] = np.broadcast_to(np.abs(offsets), is_own.shape)[is_own] <= distances
    return (-offsets * is_own).max(axis=1), (offsets * is_own).max(axis=1)


def _classify_profile(left: np.ndarray, right: np.ndarray) -> EndKind:
    """Return the kind of the end whose extents from its axis are `left` and `right`.

    An arrowhead widens from its tip on both sides, then drops to the width of the shaft.
    """
    widths = left + right + 0.5
    # The shaft's width is the narrowest behind each position, short of the line's other end.
    behind = np.minimum.accumulate(widths[: max(len(widths) - 3, 1)][::-1])[::-1]
    peak = int((widths[: len(behind)] - behind).argmax())
    width = widths[peak]
    following = widths[peak : peak + int(width) + 6]
    shaft = max(np.percentile(following[len(following) // 2 :], 40), behind[peak])
    excess = width - shaft
    if excess < max(2.8, 0.3 * shaft):
        return "plain"
    end = peak + int(np.append(following <= shaft + 0.35 * excess, True).argmax())
    # The centroid of a triangle is two thirds of the way from its tip, and a dot's is halfway.
    weights = (widths[:end] - shaft).clip(0)
    centroid = np.average(np.arange(end) + 0.5, weights=weights) / end
    is_two_sided = min(left[:end].max(), right[:end].max()) > shaft / 2 + 0.15 * excess
    starts_late = (weights > 0.25 * excess).argmax() > max(0.6 * end, 5)  # another end's head
    if not is_two_sided or starts_late or end > 3 * width:
        return "plain"
    is_pointed = widths[:2].min() < 0.75 * width and centroid > MIN_CENTROID
    is_wide = excess >= max(4, 0.4 * shaft)
    return "head" if is_pointed and is_wide and end >= 0.45 * width else "unknown"
