"""The skeleton of a stroke, as a graph whose edges are runs of pixels between junctions."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

NEIGHBOR_OFFSETS = ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1))
Pixel = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Segment:
    points: np.ndarray  # x and y, from one vertex to another

    @property
    def start(self) -> Pixel:
        return int(self.points[0, 0]), int(self.points[0, 1])

    @property
    def end(self) -> Pixel:
        return int(self.points[-1, 0]), int(self.points[-1, 1])

    @property
    def length(self) -> float:
        return float(measure_arc_lengths(self.points)[-1])

    def orient_from(self, vertex: Pixel) -> np.ndarray:
        return self.points if vertex == self.start else self.points[::-1]

    def get_other_end(self, vertex: Pixel) -> Pixel:
        return self.end if vertex == self.start else self.start


def measure_arc_lengths(points: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.hypot(*np.diff(points, axis=0).T).cumsum()])


def measure_angle(first: np.ndarray, second: np.ndarray) -> float:
    """Return the angle between two vectors, from 0 to 180 degrees."""
    cross = first[0] * second[1] - first[1] * second[0]
    return abs(float(np.degrees(np.arctan2(cross, first @ second))))


def index_by_vertex(segments: list[Segment]) -> dict[Pixel, list[Segment]]:
    incident = defaultdict(list)
    for segment in segments:
        incident[segment.start].append(segment)
        incident[segment.end].append(segment)
    return dict(incident)


def trace_skeleton(mask: np.ndarray) -> list[Segment]:
    """Return the segments of the skeleton of `mask`."""
    from skimage.morphology import skeletonize  # slow to import

    skeleton = skeletonize(mask).view(np.uint8)
    counts = cv2.filter2D(skeleton, -1, np.ones((3, 3)), borderType=cv2.BORDER_CONSTANT) * skeleton
    is_vertex = (counts == 2) | (counts > 3)
    _, clusters, _, centres = cv2.connectedComponentsWithStats(is_vertex.view(np.uint8))
    vertices = {
        (x, y): tuple(centres[clusters[y, x]].round().astype(int).tolist())
        for y, x in np.argwhere(is_vertex).tolist()
    }
    unvisited = {(x, y) for y, x in np.argwhere(counts == 3).tolist()}
    segments = []
    for vertex in vertices:
        for first in _list_neighbors(vertex):
            if first in unvisited:
                run = _follow_run([vertex, first], unvisited)
                end = next(p for p in _list_neighbors(run[-1]) if p in vertices and p != run[-2])
                segments.append(Segment(np.array([vertices[vertex], *run[1:], vertices[end]])))
    return join_segments(segments)


def _list_neighbors(pixel: Pixel) -> list[Pixel]:
    return [(pixel[0] + x, pixel[1] + y) for x, y in NEIGHBOR_OFFSETS]


def _follow_run(run: list[Pixel], unvisited: set[Pixel]) -> list[Pixel]:
    """Return `run` extended through `unvisited`, from which its pixels are removed."""
    while True:
        unvisited.discard(run[-1])
        following = next((pixel for pixel in _list_neighbors(run[-1]) if pixel in unvisited), None)
        if following is None:
            return run
        run.append(following)


def join_segments(segments: list[Segment]) -> list[Segment]:
    """Return `segments` without small loops, joined wherever exactly two meet."""
    segments = [s for s in segments if s.start != s.end or len(s.points) > 20]
    incident = index_by_vertex(segments)
    for vertex, pair in incident.items():
        if len(pair) == 2 and pair[0] is not pair[1]:
            first, second = pair
            joined = Segment(
                np.vstack([first.orient_from(vertex)[:0:-1], second.orient_from(vertex)])
            )
            for old in (first, second):
                neighbors = incident[old.get_other_end(vertex)]
                neighbors[neighbors.index(old)] = joined
            segments = [s for s in segments if s not in (first, second)] + [joined]
    return segments


def split_segment(segment: Segment, indexes: list[int]) -> list[Segment]:
    bounds = [0, *indexes, len(segment.points) - 1]
    return [Segment(segment.points[start : end + 1]) for start, end in pairwise(bounds)]
