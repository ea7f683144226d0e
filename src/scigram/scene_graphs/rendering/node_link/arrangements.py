"""Arrangements of nodes: positions at an arbitrary scale, and the scale at which they fit."""

from math import ceil, pi, sqrt, tau
from random import Random

import networkx as nx
import numpy as np

from scigram.scene_graphs.rendering.drawing.outlines import convert_polar
from scigram.scene_graphs.spec import DiagramSpec

READING_DIRECTION_PROBABILITY = 0.7
SCATTER_CANDIDATE_COUNT = 40
STRETCHES = np.geomspace(0.3, 5, 15)  # candidate ratios of the x scale to the y scale


def build_spanning_tree(spec: DiagramSpec) -> nx.DiGraph:
    """Return a depth-first forest from the sources. Its nodes are in the order of their visit."""
    targets = {link.target for link in spec.links}
    graph = nx.DiGraph()
    graph.add_nodes_from(sorted(range(len(spec.labels)), key=targets.__contains__))
    graph.add_edges_from((link.source, link.target) for link in spec.links)
    graph.add_edges_from((link.target, link.source) for link in spec.links)
    degrees = dict(graph.out_degree)
    if spec.diagram_type == "chain":
        root = min(graph, key=lambda node: degrees[node])
    elif spec.diagram_type == "tree":
        root = max(graph, key=lambda node: degrees[node])
    else:
        root = next(iter(graph))
    forest = nx.DiGraph()
    for start in (root, *graph):
        if start not in forest:
            forest.add_node(start)
            forest.add_edges_from(nx.dfs_edges(graph, start))
    return forest


def arrange_sequence(name: str, count: int, random: Random) -> np.ndarray:
    """Return `count` positions in order, most often in the reading direction."""
    steps = np.arange(count, dtype=float)
    sign = 1 if random.random() < READING_DIRECTION_PROBABILITY else -1
    if name == "ring":
        start = random.choice((-pi / 2, -pi / 2, -pi / 2 - pi / count, random.uniform(0, tau)))
        return convert_polar(start + sign * steps * tau / count)
    if name == "arc":
        positions = convert_polar(np.linspace(-1, 1, count) * random.uniform(0.9, 2))[:, ::-1]
    elif name in ("snake", "loop"):
        length = (
            ceil(count / 2)
            if name == "loop"
            else max(2, round(sqrt(count) + random.uniform(-0.6, 1)))
        )
        rows, columns = np.divmod(steps, length)
        if name == "loop" and count > 3:
            columns[length:] = np.linspace(0, length - 1, count - length)
        positions = np.column_stack([np.where(rows % 2, length - 1 - columns, columns), rows])
    elif name == "zigzag":
        positions = np.column_stack([steps, steps % 2 * random.uniform(1, 2.5)])
    elif name == "diagonal":
        positions = np.column_stack([steps, steps * random.uniform(0.4, 1)])
    else:
        positions = np.column_stack([steps, 0 * steps])
    positions *= sign, -1 if name != "snake" and random.random() < 0.4 else 1
    return positions[:, ::-1] if random.random() < 0.45 else positions


def arrange_radially(forest: nx.DiGraph, random: Random) -> np.ndarray:
    """Return positions by node index, with the first root at the centre and the leaves around."""
    leaves = [node for node in forest if not forest.out_degree[node]]
    start = random.uniform(0, tau)
    angles, radii = np.zeros(len(forest)), np.ones(len(forest))
    angles[leaves] = start + np.arange(len(leaves)) * tau / len(leaves)
    for node in reversed(list(forest)):
        if forest.out_degree[node]:
            angles[node] = angles[list(forest[node])].mean()
    for node, depth in nx.shortest_path_length(forest, next(iter(forest))).items():
        radii[node] = depth
    return convert_polar(angles, radii)


def scatter_nodes(spec: DiagramSpec, random: Random) -> np.ndarray:
    """Return positions by node index on a jittered grid, with linked nodes near each other."""
    generator, count = np.random.default_rng(random.getrandbits(32)), len(spec.labels)
    column_count = ceil(sqrt(count))
    cell_count = column_count * ceil((count + 1) / column_count)
    cells = np.column_stack(np.divmod(np.arange(cell_count), column_count)[::-1]).astype(float)
    cells[:, 0] += cells[:, 1] % 2 * random.choice((0, 0.5))
    cells += generator.uniform(-0.15, 0.15, cells.shape)
    candidates = cells[generator.random((SCATTER_CANDIDATE_COUNT, cell_count)).argsort()[:, :count]]
    sources = candidates[:, [link.source for link in spec.links]]
    targets = candidates[:, [link.target for link in spec.links]]
    return candidates[((sources - targets) ** 2).sum(axis=(1, 2)).argmin()]


def spread_positions(positions: np.ndarray, distances: np.ndarray, is_round: bool) -> np.ndarray:
    """Return `positions`, scaled along each axis to a compact layout without overlap.

    The nodes i and j end up `distances[i, j]` apart along at least one of the two axes.
    """
    if len(positions) < 2:
        return positions
    first, second = np.triu_indices(len(positions), 1)
    offsets = np.abs(positions[first] - positions[second]) + 1e-6
    stretches = STRETCHES[(STRETCHES > 0.7) & (STRETCHES < 1.6)] if is_round else STRETCHES
    ratios = np.column_stack([stretches, np.ones_like(stretches)])
    required = distances[first, second] / offsets / ratios[:, None]
    scales = ratios * required.min(axis=2).max(axis=1)[:, None]
    extents = scales * np.ptp(positions, axis=0) + distances.mean(axis=(0, 1)) / 2
    return positions * scales[(extents.max(axis=1) + 0.3 * extents.min(axis=1)).argmin()]
