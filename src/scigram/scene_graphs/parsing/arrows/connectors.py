"""The lines of a figure that lead from one node to another."""

from dataclasses import dataclass

import numpy as np

from scigram.scene_graphs.parsing.arrows.block_arrows import fit_block_arrow
from scigram.scene_graphs.parsing.arrows.candidates import (
    choose_candidates,
    find_node,
    generate_candidates,
)
from scigram.scene_graphs.parsing.arrows.canvas import NO_NODE, Canvas
from scigram.scene_graphs.parsing.arrows.heads import EndKind
from scigram.scene_graphs.parsing.arrows.strokes import MAX_SPUR_LENGTH, Stroke, generate_strokes

ARROW, LINE = ("plain", "head"), ("plain", "plain")  # values of `Connector.kinds`
MIN_COVERAGE = 0.7  # the fraction of a stroke that is on connectors; less indicates a drawing
MIN_CERTAIN_LENGTH = 1.1  # in line heights; a shorter arrow has no shaft that shows its direction


@dataclass(frozen=True, eq=False)
class Connector:
    nodes: tuple[int, int]
    kinds: tuple[EndKind, EndKind]  # of its ends at `nodes`
    points: np.ndarray  # in the image's own pixels
    is_certain: bool

    def reverse_direction(self) -> Connector:
        return Connector(self.nodes[::-1], self.kinds[::-1], self.points[::-1], self.is_certain)


def find_connectors(canvas: Canvas) -> tuple[list[Connector], float]:
    """Return the connectors, and the fraction of the strokes' area that they account for."""
    connectors, areas, coverages = [], [], []
    for stroke in generate_strokes(canvas):
        found, coverage = _trace_stroke(stroke, canvas)
        connectors += found
        areas.append(stroke.mask.sum())
        coverages.append(coverage)
    return connectors, float(np.average(coverages, weights=areas)) if areas else 0


def _trace_stroke(stroke: Stroke, canvas: Canvas) -> tuple[list[Connector], float]:
    """Return the connectors in `stroke`, and the fraction of its length that they cover."""
    if ends := fit_block_arrow(stroke):
        nodes = find_node(ends[0], stroke, canvas), find_node(ends[1], stroke, canvas)
        points = (np.array([end.tip for end in ends]) + stroke.origin) / canvas.scale
        if NO_NODE in nodes or nodes[0] == nodes[1]:
            return [], 0
        return [Connector(nodes, ("plain", "head"), points, is_certain=True)], 1
    candidates = list(generate_candidates(stroke, canvas))
    chosen = {
        candidate: is_certain
        for candidate, is_certain in choose_candidates(candidates, canvas.line_height).items()
        if NO_NODE not in candidate.nodes and candidate.nodes[0] != candidate.nodes[1]
    }
    used = [segment for candidate in chosen for segment in candidate.path.segments]
    lines = [
        s for s in stroke.segments if s in used or s.length > MAX_SPUR_LENGTH * stroke.line_height
    ]
    total = sum(segment.length for segment in lines)
    coverage = sum(segment.length for segment in lines if segment in used) / total if total else 0
    connectors = []
    for (path, nodes, (first, last)), is_certain in chosen.items():
        points = (
            np.vstack([first.tip, path.points[2:-2], last.tip]) + stroke.origin
        ) / canvas.scale
        kinds = first.kind, last.kind
        has_shaft = np.hypot(*(first.tip - last.tip)) >= MIN_CERTAIN_LENGTH * canvas.line_height
        is_clear = bool(has_shaft) and coverage >= MIN_COVERAGE
        connectors.append(Connector(nodes, kinds, points, is_certain and is_clear))
    return connectors, coverage
