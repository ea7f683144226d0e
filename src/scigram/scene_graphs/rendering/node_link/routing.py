"""Routes each link so that it avoids other nodes, and no other line touches its ends."""

from collections.abc import Iterator
from itertools import islice
from random import Random

import numpy as np
import shapely

from scigram.scene_graphs.rendering.context import RenderError
from scigram.scene_graphs.rendering.drawing.arrows import ArrowStyle
from scigram.scene_graphs.rendering.node_link.clearance import Route, clip_route, is_route_clear
from scigram.scene_graphs.rendering.node_link.graphviz_layout import Layout
from scigram.scene_graphs.spec import DiagramSpec

STEPS = np.linspace(0, 1, 17)[:, None]
FALLBACK_BENDS = (0.0, 0.15, -0.15, 0.3, -0.3, 0.5, -0.5)


def route_links(
    spec: DiagramSpec, layout: Layout, polygons: np.ndarray, arrow: ArrowStyle, random: Random
) -> list[np.ndarray]:
    """Return a polyline for each link, between the `polygons` of its source and its target.

    Both ends have space for an arrowhead, so a reversed link has the same route.
    """
    shape = _choose_route_shape(spec, layout, arrow, random)
    has_shared_stems = shape == "orthogonal" and _can_share_stems(spec)
    margin = random.choice((0.05, 0.05, 0.2, 0.35)) + 0.15 * arrow.is_block
    boundaries = shapely.buffer(polygons, margin, quad_segs=2)
    routes: list[Route] = []
    for index, link in enumerate(spec.links):
        ends = [link.source, link.target]
        obstacles = np.delete(polygons, ends)
        is_parallel = sum({other.source, other.target} == set(ends) for other in spec.links) > 1
        rivals = [
            route
            for route, other in zip(routes, spec.links, strict=False)
            if not (has_shared_stems and other.source == link.source)
        ]
        proposals = _propose_routes(shape, index, ends, layout, is_parallel, random)
        for points in islice(proposals, 1 if has_shared_stems else None):
            route = clip_route(points, boundaries[ends], arrow)
            if route and is_route_clear(route, obstacles, rivals, arrow):
                routes.append(route)
                break
        else:
            raise RenderError("line_overlap")
    return [shapely.get_coordinates(route.line) for route in routes]


def _choose_route_shape(
    spec: DiagramSpec, layout: Layout, arrow: ArrowStyle, random: Random
) -> str:
    if layout.is_ring:
        return random.choice(("outward", "outward", "outward", "straight"))
    shapes = ["straight", "straight", "straight", "curved"]
    if layout.splines:
        shapes = ["straight", "spline", "spline"]
    if not arrow.is_block:
        shapes += ["orthogonal"] * 2 if layout.splines else ["elbow"]
    return random.choice(shapes)


def _can_share_stems(spec: DiagramSpec) -> bool:
    """Return True if no arrowhead or label can be on a stem that a parent's links share."""
    targets = [link.target for link in spec.links]
    is_reversed = spec.edit is not None and spec.edit.kind == "reverse_links"
    has_text = any(link.text for link in spec.links)
    return len(set(targets)) == len(targets) and not is_reversed and not has_text


def _propose_routes(
    shape: str, index: int, ends: list[int], layout: Layout, is_parallel: bool, random: Random
) -> Iterator[np.ndarray]:
    """Yield polylines from centre to centre, the preferred one first."""
    start, end = layout.centres[ends]
    if is_parallel:
        yield _build_arc(start, end, 0.22)
    elif shape == "outward":
        centres = layout.centres
        (x, y), (dx, dy) = start - centres.mean(axis=0), end - start
        yield _build_arc(start, end, np.sign(y * dx - x * dy) * min(0.3, 0.85 / len(centres)))
    elif shape == "curved":
        yield _build_arc(start, end, random.choice((-1, 1)) * random.uniform(0.1, 0.22))
    elif shape == "orthogonal":
        along = np.arange(2) == layout.axis
        middle = (start + end) / 2
        yield np.array([start, np.where(along, middle, start), np.where(along, middle, end), end])
    elif shape == "elbow" and np.abs(end - start).min() > 2.5:
        corners = [(start[0], end[1]), (end[0], start[1])]
        yield from (np.array([start, corner, end]) for corner in random.sample(corners, 2))
    if shape == "straight":
        yield np.array([start, end])
    if layout.splines:
        yield layout.splines[index]
    sign = random.choice((-1, 1))
    for bend in FALLBACK_BENDS:
        yield _build_arc(start, end, sign * bend) if bend else np.array([start, end])


def _build_arc(start: np.ndarray, end: np.ndarray, bend: float) -> np.ndarray:
    """Return a parabola whose middle is off the chord by `bend` times the chord's length."""
    chord = end - start
    return start + STEPS * chord + 4 * STEPS * (1 - STEPS) * bend * chord[::-1] * (-1, 1)
