"""Chooses a layout that suits the diagram type."""

from random import Random

import numpy as np

from scigram.scene_graphs.rendering.node_link import arrangements
from scigram.scene_graphs.rendering.node_link.graphviz_layout import (
    Layout,
    arrange_by_stress,
    lay_out_layers,
)
from scigram.scene_graphs.spec import DiagramSpec

LAYOUT_WEIGHTS: dict[str, dict[str, float]] = {
    "chain": {"line": 6, "snake": 3, "zigzag": 1.5, "diagonal": 1, "arc": 1.5, "scatter": 1},
    "cycle": {"ring": 7, "loop": 2.5, "scatter": 0.5},
    "tree": {"layers": 8, "radial": 2, "stress": 1},
    "network": {"stress": 4, "scatter": 3, "ring": 1.5, "layers": 2},
    "flow_chart": {"layers": 9, "stress": 1},
}
EASY_WEIGHTS: dict[str, float] = {
    "line": 4,
    "diagonal": 2,
    "ring": 2,
    "scatter": 2,
}  # for two nodes
MAX_LAYOUT_COUNT = 3
MIN_GAP = 0.9  # between nodes that have no link
FRAME_GAP = 3.4  # between nodes that are not in the same group


def choose_layout(
    spec: DiagramSpec, sizes: np.ndarray, link_gaps: np.ndarray, max_extent: float, random: Random
) -> Layout:
    """Return a random layout of nodes of `sizes`, if possible no longer than `max_extent`.

    Each link gets its x or its y of `link_gaps`.
    """
    for _ in range(MAX_LAYOUT_COUNT):
        layout = _sample_layout(spec, sizes, link_gaps, max_extent, random)
        extents = (layout.centres + sizes / 2).max(axis=0) - (layout.centres - sizes / 2).min(
            axis=0
        )
        if layout.splines or extents.max() <= max_extent:
            break
    return layout


def _sample_layout(
    spec: DiagramSpec, sizes: np.ndarray, link_gaps: np.ndarray, max_extent: float, random: Random
) -> Layout:
    count = len(sizes)
    weights = EASY_WEIGHTS if count < 3 else LAYOUT_WEIGHTS[spec.diagram_type]
    name = random.choices(list(weights), list(weights.values()))[0]
    if name == "layers" or (spec.groups and random.random() < 0.5):
        return lay_out_layers(
            spec, sizes, link_gaps.max(axis=0, initial=MIN_GAP), max_extent, random
        )
    if name == "stress":
        positions = arrange_by_stress(spec, random)
    elif name == "scatter":
        positions = arrangements.scatter_nodes(spec, random)
    elif name == "radial":
        positions = arrangements.arrange_radially(arrangements.build_spanning_tree(spec), random)
    else:
        order = list(arrangements.build_spanning_tree(spec))
        if spec.diagram_type == "network":
            random.shuffle(order)
        positions = np.empty((count, 2))
        positions[order] = arrangements.arrange_sequence(name, count, random)
    gaps = np.full((count, count, 2), MIN_GAP)
    for group in spec.groups:
        is_member = np.isin(np.arange(count), group.members)
        gaps[is_member[:, None] != is_member] = FRAME_GAP
    for link, gap in zip(spec.links, link_gaps, strict=True):
        pair = [link.source, link.target]
        gaps[pair, pair[::-1]] = np.maximum(gaps[link.source, link.target], gap)
    distances = (sizes[:, None] + sizes) / 2 + gaps
    centres = arrangements.spread_positions(positions, distances, name in ("ring", "diagonal"))
    return Layout(centres, is_ring=name == "ring" and spec.diagram_type == "cycle")
