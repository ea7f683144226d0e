"""The smooth paths through a stroke's skeleton, which may cross or merge."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np

from scigram.scene_graphs.parsing.arrows.skeleton import (
    Pixel,
    Segment,
    index_by_vertex,
    measure_angle,
    measure_arc_lengths,
)
from scigram.scene_graphs.parsing.arrows.strokes import Stroke

MAX_TURN = 105  # degrees at one junction, which allows a right-angled fork
MAX_COST = 200
MAX_PATH_COUNT = 60  # from one vertex
# In line heights.
MAX_CROSSING_LENGTH = 2.2  # junctions that are closer are parts of one shallow crossing
DIRECTION_LENGTH = 1.0


@dataclass(frozen=True, eq=False)
class Path:
    start: Pixel
    end: Pixel
    segments: tuple[Segment, ...]
    points: np.ndarray
    cost: float  # the total turn at its junctions, in degrees


def generate_paths(stroke: Stroke) -> Iterator[Path]:
    """Yield each path between two vertices at which a line may end, in one direction."""
    incident = index_by_vertex(stroke.segments)
    ends = [vertex for vertex in incident if _can_end_line(vertex, incident[vertex], stroke)]
    for start in ends:
        queue: list[tuple[tuple[Segment, ...], np.ndarray]] = [
            ((segment,), segment.orient_from(start)) for segment in incident[start]
        ]
        for _ in range(MAX_PATH_COUNT):
            if not queue:
                break
            segments, points = queue.pop(0)
            vertex = (int(points[-1, 0]), int(points[-1, 1]))
            cost = _compute_cost(segments, points, stroke)
            if cost > MAX_COST:
                continue
            following = [
                segment
                for segment in incident[vertex]
                if segment not in segments
                and _measure_turn(points, segment.orient_from(vertex), stroke) <= MAX_TURN
            ]
            if vertex in ends and start < vertex:
                yield Path(start, vertex, segments, points, cost)
            for segment in following:
                extended = np.vstack([points, segment.orient_from(vertex)[1:]])
                queue.append(((*segments, segment), extended))


def _can_end_line(vertex: Pixel, segments: list[Segment], stroke: Stroke) -> bool:
    """Return True for a dead end, or a junction by a node whose lines all lead away from it."""
    if len(segments) == 1:
        return True
    reach = int(0.5 * stroke.line_height)
    points = np.array([segment.orient_from(vertex)[:reach][-1] for segment in segments])
    gap = stroke.gaps[vertex[::-1]]
    is_near = gap < 0.6 * stroke.line_height + stroke.radii[vertex[::-1]]
    return bool(is_near and (stroke.gaps[points[:, 1], points[:, 0]] > gap).all())


def _measure_turn(before: np.ndarray, after: np.ndarray, stroke: Stroke) -> float:
    reach = int(0.6 * stroke.line_height)
    if min(len(before), len(after)) < reach / 3:
        return 0  # too short to have a direction
    return measure_angle(before[-1] - before[-reach:][0], after[:reach][-1] - after[0])


def _compute_cost(segments: tuple[Segment, ...], points: np.ndarray, stroke: Stroke) -> float:
    """Return the sum of the turns across each cluster of junctions on the path `points`."""
    indexes = np.cumsum([len(segment.points) - 1 for segment in segments[:-1]], dtype=int)
    if not len(indexes):
        return 0
    arcs, height = measure_arc_lengths(points), stroke.line_height
    breaks = np.flatnonzero(np.diff(arcs[indexes]) > MAX_CROSSING_LENGTH * height) + 1
    cost = 0.0
    for cluster in np.split(indexes, breaks):
        # The skeleton is distorted within a stroke's radius of a junction.
        margin = stroke.radii[points[cluster, 1], points[cluster, 0]].max() + 2
        first, last = arcs[cluster[0]] - margin, arcs[cluster[-1]] + margin
        reach = DIRECTION_LENGTH * height
        samples = np.searchsorted(arcs, [first - reach, first, last, last + reach])
        chords = np.diff(points[samples.clip(0, len(points) - 1)], axis=0)
        chords = chords[np.hypot(*chords.T) > 0.2 * height]
        cost += sum(starmap(measure_angle, pairwise(chords)))
    return cost
