"""Layouts by Graphviz. It is given indexes and sizes only, so no text enters DOT."""

from random import Random
from threading import Lock
from typing import NamedTuple

import numpy as np
import pygraphviz

from scigram.scene_graphs.rendering.node_link.arrangements import READING_DIRECTION_PROBABILITY
from scigram.scene_graphs.spec import DiagramSpec

EMS_PER_INCH = 4.5  # a 16 pt font
GRAPHVIZ_LOCK = Lock()  # Graphviz keeps its state in globals
BEZIER_STEPS = np.linspace(0, 1, 7)[1:, None]
BEZIER_WEIGHTS = (1, 3, 3, 1) * BEZIER_STEPS ** (0, 1, 2, 3) * (1 - BEZIER_STEPS) ** (3, 2, 1, 0)


class Layout(NamedTuple):
    centres: np.ndarray
    # For each link, a polyline from the centre of its source to that of its target.
    splines: tuple[np.ndarray, ...] = ()
    axis: int | None = None  # along which the layers follow each other
    is_ring: bool = False


def lay_out_layers(
    spec: DiagramSpec, sizes: np.ndarray, gaps: np.ndarray, max_extent: float, random: Random
) -> Layout:
    """Return the layered layout of `dot`, in one of four directions.

    `gaps` is the space that a link needs along x and along y.
    """
    is_network, count = spec.diagram_type == "network", len(sizes)
    is_flipped = [is_network and random.random() < 0.5 for _ in spec.links]
    ends = [
        (link.target, link.source) if flipped else (link.source, link.target)
        for link, flipped in zip(spec.links, is_flipped, strict=True)
    ]
    axis = int(random.random() < 0.6)
    extents = _estimate_extents(ends, sizes, gaps)
    if extents[axis] > max_extent:
        axis = int(extents.argmin())
    has_link_labels = any(link.text for link in spec.links)
    node_gap = (
        random.uniform(0.7, 1.8) + has_link_labels * axis * random.uniform(0, 3)
    ) / EMS_PER_INCH
    rank_gap = gaps[axis] / EMS_PER_INCH
    statements = [f"rankdir={'TB' if axis else 'LR'} ranksep={rank_gap:.3f} nodesep={node_gap:.3f}"]
    statements.append('node [shape=box fixedsize=true label=""] edge [dir=none]')
    for index in random.sample(range(count), count) if is_network else range(count):
        width, height = sizes[index] / EMS_PER_INCH
        statements.append(f"{index} [width={width:.3f} height={height:.3f}]")
    for index, group in enumerate(spec.groups):
        members = " ".join(map(str, group.members))
        statements.append(f"subgraph cluster{index} {{margin=24 {members}}}")
    is_staggered = random.random() < 0.25
    for index, (tail, head) in enumerate(ends):
        is_leaf = sum(head in pair for pair in ends) == 1
        statements.append(f"{tail}->{head} [minlen={1 + (is_staggered and is_leaf and index % 2)}]")
    centres, curves = _run_graphviz("dot", statements, count)
    signs = np.array([1, -1])  # Graphviz's y points up
    if random.random() >= (0.5 if is_network else READING_DIRECTION_PROBABILITY):
        signs[axis] *= -1
    splines = []
    for (tail, head), flipped in zip(ends, is_flipped, strict=True):
        points = np.vstack([centres[tail], curves[tail, head].pop(), centres[head]]) * signs
        splines.append(points[::-1] if flipped else points)
    return Layout(centres * signs, tuple(splines), axis)


def _estimate_extents(
    ends: list[tuple[int, int]], sizes: np.ndarray, gaps: np.ndarray
) -> np.ndarray:
    """Return about how long the layout's longer side is, with layers along x and along y."""
    ranks = np.zeros(len(sizes), int)
    for tail, head in ends:
        ranks[head] = ranks[head] or ranks[tail] + 1
    layer_sizes, mean_size = np.bincount(ranks), sizes.mean(axis=0)
    lengths = len(layer_sizes) * (mean_size + gaps) - gaps
    return np.maximum(lengths, layer_sizes.max() * (mean_size[::-1] + 1))


def arrange_by_stress(spec: DiagramSpec, random: Random) -> np.ndarray:
    """Return the positions of `neato`, which ignores the direction of links."""
    statements = [f"start={random.randrange(1, 10**6)} maxiter=50 splines=none"]
    statements.append('node [shape=point label=""]')
    statements += map(str, range(len(spec.labels)))
    statements += ["{}->{}".format(*sorted((link.source, link.target))) for link in spec.links]
    return _run_graphviz("neato", statements, len(spec.labels))[0]


def _run_graphviz(
    program: str, statements: list[str], node_count: int
) -> tuple[np.ndarray, dict[tuple[int, int], list[np.ndarray]]]:
    """Return the centres of the nodes, and the polylines of the edges between each two."""
    with GRAPHVIZ_LOCK:
        graph = pygraphviz.AGraph(string="digraph {\n" + "\n".join(statements) + "\n}")
        output = graph.draw(format="plain", prog=program).decode()
        graph.close()
    centres = np.zeros((node_count, 2))
    curves: dict[tuple[int, int], list[np.ndarray]] = {}
    for kind, *fields in map(str.split, output.splitlines()):
        if kind == "node":
            centres[int(fields[0])] = float(fields[1]), float(fields[2])
        elif kind == "edge":
            tail, head, count = map(int, fields[:3])
            controls = np.array(fields[3 : 3 + 2 * count], float).reshape(-1, 2) * EMS_PER_INCH
            segments = [BEZIER_WEIGHTS @ controls[i : i + 4] for i in range(0, count - 3, 3)]
            curves.setdefault((tail, head), []).append(np.vstack([controls[:1], *segments]))
    return centres * EMS_PER_INCH, curves
