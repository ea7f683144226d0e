"""The topology of a series or parallel circuit, and its wires on the canvas."""

from itertools import combinations, pairwise
from math import dist
from random import Random
from typing import NamedTuple

import networkx as nx
import numpy as np

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Point

MAX_BRANCH_COUNT = 4


class Placement(NamedTuple):
    """A straight length of wire with one component at its centre."""

    start: Point
    end: Point
    label_side: int  # 1 for below or to the right, and -1 for above or to the left

    @property
    def centre(self) -> Point:
        return (self.start[0] + self.end[0]) / 2, (self.start[1] + self.end[1]) / 2

    @property
    def is_vertical(self) -> bool:
        return self.start[0] == self.end[0]


class CircuitLayout(NamedTuple):
    placements: dict[int, Placement]  # by the component's index
    wires: nx.Graph  # between points, without the placements


def choose_branches(kinds: list[str], random: Random) -> list[list[int]]:
    """Return the components of each parallel branch. Two branches are one series loop.

    The first branch has the sources, so that no other branch shorts one of them.
    """
    first = [index for index, kind in enumerate(kinds) if kind in ("battery", "cell")]
    meters = [[index] for index, kind in enumerate(kinds) if kind == "voltmeter"]
    rest = [index for index in range(len(kinds)) if index not in first and [index] not in meters]
    random.shuffle(rest)
    rest.sort(key=lambda index: kinds[index] in ("switch", "ammeter", "fuse"))
    if not first:
        first = [rest.pop()] if rest else meters.pop()
    load_count = sum(kinds[index] not in ("switch", "ammeter", "fuse") for index in rest)
    max_count = max(min(load_count, MAX_BRANCH_COUNT - 1 - len(meters)), 1)
    branches = [first] + [[] for _ in range(random.randint(1, max_count))]
    for position, index in enumerate(rest):
        shortest = (
            min(branches, key=len) if position >= len(branches) - 1 else branches[position + 1]
        )
        shortest.append(index)
    for branch in branches:
        random.shuffle(branch)
    branches += meters
    return branches[:: random.choice((1, -1))]


def compute_layout(branches: list[list[int]], box: BoundingBox, is_vertical: bool) -> CircuitLayout:
    """Return a ladder that fills `box`, with a rung for each branch."""
    left, top, right, bottom = box
    rungs = np.linspace(*((left, right) if is_vertical else (top, bottom)), len(branches))
    placements, wires, rung_ends = {}, nx.Graph(), []
    for rung, (position, branch) in enumerate(zip(rungs, branches, strict=True)):
        limits = (top, bottom) if is_vertical else (left, right)
        stops = np.linspace(*limits, max(len(branch), 1) + 1)
        points = [(position, stop) if is_vertical else (stop, position) for stop in stops]
        rung_ends.append((points[0], points[-1]))
        wires.add_nodes_from(points)
        if not branch:
            wires.add_edge(*points)
        side = 1 if rung == len(branches) - 1 else -1
        for index, (start, end) in zip(branch, pairwise(points), strict=False):
            placements[index] = Placement(start, end, side)
    for rail in zip(*rung_ends, strict=True):
        wires.add_edges_from(pairwise(rail))
    return CircuitLayout(placements, wires)


def find_connections(layout: CircuitLayout) -> dict[tuple[int, int], list[Point]]:
    """Return the shortest wire between each pair of components that no component separates."""
    paths = dict(nx.all_pairs_shortest_path(layout.wires))
    connections = {}
    for (source, first), (target, second) in combinations(sorted(layout.placements.items()), 2):
        routes = [
            [first.centre, *paths[start][end], second.centre]
            for start in (first.start, first.end)
            for end in (second.start, second.end)
            if end in paths[start]
        ]
        if routes:
            connections[source, target] = min(routes, key=_measure_route)
    return connections


def _measure_route(points: list[Point]) -> float:
    return sum(dist(start, end) for start, end in pairwise(points))
