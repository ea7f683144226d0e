"""Selection of the paths through a stroke that are its lines."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from scigram.scene_graphs.parsing.arrows.canvas import NO_NODE, Canvas
from scigram.scene_graphs.parsing.arrows.heads import LineEnd, classify_end
from scigram.scene_graphs.parsing.arrows.paths import Path, generate_paths
from scigram.scene_graphs.parsing.arrows.skeleton import Pixel
from scigram.scene_graphs.parsing.arrows.strokes import MAX_NODE_GAP, MAX_SPUR_LENGTH, Stroke

MAX_CANDIDATE_COUNT = 4  # from one end
# In degrees.
MIN_COST_MARGIN = 12  # by which a path must be smoother than the next from the same end
HEAD_COUNT_COSTS = (20, 0, 150)  # two arrowheads are usually those of two branches of a fork
# In line heights.
MAX_SIDE_GAP = 0.45  # to a node that is not in the direction of the line
MIN_LENGTH = 0.25
MAX_SHARED_LENGTH = 4  # of two lines that cross or converge at a small angle


class Candidate(NamedTuple):
    path: Path
    nodes: tuple[int, int]
    ends: tuple[LineEnd, LineEnd]

    def get_other_node(self, vertex: Pixel) -> int:
        return self.nodes[vertex == self.path.start]


def generate_candidates(stroke: Stroke, canvas: Canvas) -> Iterator[Candidate]:
    """Yield the smoothest paths from each end of `stroke`, with their classified ends."""
    path_counts: Counter[Pixel] = Counter()
    cache: dict[bytes, tuple[int, LineEnd]] = {}

    def analyze_end(points: np.ndarray, path: Path) -> tuple[int, LineEnd]:
        key = points[: int(2 * canvas.line_height)].tobytes()
        if key not in cache:
            end = classify_end(points, path, stroke)
            cache[key] = find_node(end, stroke, canvas), end
        return cache[key]

    for path in sorted(generate_paths(stroke), key=lambda path: path.cost):
        is_needed = min(path_counts[path.start], path_counts[path.end]) < MAX_CANDIDATE_COUNT
        if is_needed and len(path.points) >= MIN_LENGTH * canvas.line_height:
            path_counts.update((path.start, path.end))
            source, first = analyze_end(path.points, path)
            target, last = analyze_end(path.points[::-1], path)
            yield Candidate(path, (source, target), (first, last))


def find_node(end: LineEnd, stroke: Stroke, canvas: Canvas) -> int:
    """Return the node that `end` touches or points at, or NO_NODE."""
    angles = np.radians([0, *range(-90, 91, 10)]) + np.arctan2(*end.direction[::-1])
    steps = np.arange(MAX_NODE_GAP * canvas.line_height)
    directions = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    rays = (end.tip + stroke.origin + steps[:, None, None] * directions).round().astype(int)
    x, y = np.moveaxis(rays.clip(0, np.array(canvas.owners.shape[::-1]) - 1), 2, 0)
    owners = canvas.owners[y, x]
    deviations = np.abs(angles - angles[0])
    reach = np.where(deviations < 0.2, MAX_NODE_GAP, MAX_SIDE_GAP) * canvas.line_height
    distances = np.where(owners != NO_NODE, (steps[:, None] + 3) * (1 + deviations), np.inf)
    distances[steps[:, None] > reach] = np.inf
    return int(owners.flat[distances.argmin()]) if np.isfinite(distances.min()) else NO_NODE


def choose_candidates(candidates: Sequence[Candidate], height: float) -> dict[Candidate, bool]:
    """Return the best of `candidates` from each end, and whether no other is nearly as good."""
    by_vertex: dict[Pixel, list[Candidate]] = {}
    for candidate in sorted(candidates, key=_rank_candidate):
        for vertex in (candidate.path.start, candidate.path.end):
            by_vertex.setdefault(vertex, []).append(candidate)
    chosen: dict[Candidate, bool] = {}
    for vertex, (best, *others) in by_vertex.items():
        rivals = [c for c in others if c.get_other_node(vertex) != best.get_other_node(vertex)]
        margin = _rank_candidate(rivals[0]) - _rank_candidate(best) if rivals else np.inf
        is_mutual = by_vertex[best.path.start][0] is by_vertex[best.path.end][0]
        branch = best.path.segments[0 if vertex == best.path.start else -1]
        if is_mutual or branch.length > MAX_SPUR_LENGTH * height:
            chosen[best] = chosen.get(best, False) or margin >= MIN_COST_MARGIN
    is_fork = any(all(vertex in (c.path.start, c.path.end) for c in chosen) for vertex in by_vertex)
    use_counts = Counter(segment for candidate in chosen for segment in candidate.path.segments)
    for candidate in [] if is_fork else chosen:
        shared = [segment for segment in candidate.path.segments if use_counts[segment] > 1]
        chosen[candidate] &= sum(segment.length for segment in shared) <= MAX_SHARED_LENGTH * height
    return chosen


def _rank_candidate(candidate: Candidate) -> float:
    return candidate.path.cost + HEAD_COUNT_COSTS[sum(end.kind == "head" for end in candidate.ends)]
