"""The conditions under which a reader can follow a line, and tell which end has the head."""

from typing import NamedTuple

import numpy as np
import shapely

from scigram.scene_graphs.rendering.drawing.arrows import ArrowStyle

NODE_CLEARANCE = 0.3
LINE_CLEARANCE = 0.15
HEAD_OFFSET = 0.7  # from the tip to the widest part of a head, as a fraction of its length
MIN_ENTRY_SINE = 0.35  # of the angle between a line and the outline that it ends at
MIN_CROSSING_SINE = 0.3  # of the angle between two lines that cross


class Route(NamedTuple):
    line: shapely.LineString
    heads: shapely.MultiPoint  # where a head would be, at either end
    has_corners: bool


def clip_route(points: np.ndarray, boundaries: np.ndarray, arrow: ArrowStyle) -> Route | None:
    """Return the part of `points` between two `boundaries`, or None if a head does not fit."""
    line = shapely.linestrings(points) - boundaries[0] - boundaries[1]
    if line.geom_type != "LineString" or line.length < arrow.min_length:
        return None
    has_corners = len(points) in (3, 4)
    if has_corners:
        vertices = shapely.get_coordinates(line)
        if np.hypot(*(vertices[[0, -1]] - vertices[[1, -2]]).T).min() < arrow.head_length:
            return None
    offset = HEAD_OFFSET * arrow.head_length
    heads = shapely.line_interpolate_point(line, [offset, -offset])
    if shapely.dwithin(heads, boundaries, MIN_ENTRY_SINE * offset).any():
        return None
    return Route(line, shapely.multipoints(heads), has_corners)


def is_route_clear(
    route: Route, obstacles: np.ndarray, rivals: list[Route], arrow: ArrowStyle
) -> bool:
    """Return True if `route` avoids `obstacles`, and meets `rivals` only at plain crossings."""
    if shapely.dwithin(route.line, obstacles, NODE_CLEARANCE + arrow.width / 2).any():
        return False
    head_radius = max(arrow.head_width / 2, 0.3)
    distances = shapely.distance(route.line, [rival.line for rival in rivals])
    clearance = LINE_CLEARANCE + arrow.width
    for rival, distance in zip(rivals, distances, strict=True):
        if distance > 2 * head_radius:
            continue
        pairs = [route.heads, rival.heads], [rival.line, route.line]
        if shapely.dwithin(*pairs, head_radius + arrow.width / 2).any():
            return False
        if shapely.dwithin(route.heads, rival.heads, 1.7 * head_radius):
            return False
        if distance < clearance:
            overlap = route.line & rival.line.buffer(clearance, quad_segs=2)
            is_shallow = overlap.length > 2 * clearance / MIN_CROSSING_SINE
            if is_shallow or route.has_corners or rival.has_corners:  # it would look like a joint
                return False
    return True
