"""The open paths of a drawing that lead from one node to another."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import shapely

from scigram.images.bounding_box import BoundingBox
from scigram.images.drawing import VectorDrawing
from scigram.scene_graphs.parsing.arrows.connectors import Connector
from scigram.scene_graphs.parsing.arrows.heads import EndKind
from scigram.scene_graphs.parsing.foreground import compute_gradient
from scigram.scene_graphs.parsing.shapes import Enclosure
from scigram.scene_graphs.parsing.vector.arrowheads import find_tip

MIN_VISIBLE_FRACTION = 0.3  # of a line; less indicates that it is covered or clipped
# In line heights.
MAX_STROKE_WIDTH = 0.3
MAX_HEAD_SIZE = 2
MAX_SHAPE_GAP = 0.6
MAX_TEXT_GAP = 2.5  # in the direction of the line
MIN_DISTANCE_MARGIN = 0.15  # between the distances to the two nearest nodes


class _End(NamedTuple):
    node: int | None
    kind: EndKind
    tip: np.ndarray
    head_indexes: list[int]  # an arrowhead's fill and outline may be separate paths


class ConnectorFinder:
    """Finds the connectors of `drawing`. Node N has the box `texts[N]` and `shapes[N]`."""

    def __init__(
        self,
        drawing: VectorDrawing,
        texts: Sequence[BoundingBox],
        shapes: Sequence[Enclosure | None],
        line_height: float,
    ) -> None:
        self.drawing, self.line_height = drawing, line_height
        self.is_bare = np.array([shape is None for shape in shapes])
        self.areas = [
            shapely.Polygon(shape.hull + 0.5) if shape else shapely.box(*text)
            for text, shape in zip(texts, shapes, strict=True)
        ]
        self.paths = [shapely.LineString(polyline.points) for polyline in drawing.polylines]
        self.hulls = shapely.convex_hull(self.paths)
        self.hull_index = shapely.STRtree(self.hulls)

    def find_connectors(self, erased: np.ndarray) -> tuple[list[Connector], bool]:
        """Return the connectors, and whether they and the nodes account for the whole drawing."""
        explained = self._find_node_paths()
        side = int(MAX_STROKE_WIDTH * self.line_height) + 1
        is_contour = cv2.dilate(compute_gradient(erased), np.ones((side, side), np.uint8)) > 10
        ends = {
            index: (self._find_end(index, 0), self._find_end(index, -1))
            for index, polyline in enumerate(self.drawing.polylines)
            if not polyline.is_closed and index not in explained
        }
        heads = {index for pair in ends.values() for end in pair for index in end.head_indexes}
        connectors = []
        for index, (first, last) in ends.items():
            if first.node is None or last.node is None or first.node == last.node or index in heads:
                continue
            samples = shapely.get_coordinates(self.paths[index].segmentize(self.line_height / 4))
            x, y = samples.astype(int).clip(0, np.array(erased.shape[1::-1]) - 1).T
            if is_contour[y, x].mean() >= MIN_VISIBLE_FRACTION:
                points = np.vstack([first.tip, samples, last.tip])
                kinds = first.kind, last.kind
                connectors.append(Connector((first.node, last.node), kinds, points, True))
                explained.update([index, *first.head_indexes, *last.head_indexes])
        return connectors, self.drawing.is_complete and len(explained) == len(self.paths)

    def _find_node_paths(self) -> set[int]:
        """Return the indexes of the paths in the area of a node: its outline and its glyphs."""
        return set(self.hull_index.query(shapely.buffer(self.areas, 2), "contains")[1].tolist())

    def _find_end(self, index: int, position: int) -> _End:
        """Return the first end of path `index` if `position` is 0, or the last if it is -1."""
        path = self.paths[index]
        point = np.array(path.coords[position])
        offset = min(0.2 * self.line_height, path.length / 2)
        direction = point - path.interpolate(-offset if position else offset).coords[0]
        direction /= np.hypot(*direction) or 1
        tips = {}
        for other in self.hull_index.query(shapely.Point(point), "dwithin", self.line_height):
            hull = self.hulls[other]
            box = BoundingBox(*hull.bounds)
            is_small = max(box.width, box.height) <= MAX_HEAD_SIZE * self.line_height
            if other != index and is_small and hull.area > 1:
                tips[int(other)] = find_tip(hull, point, direction)
        heads = {other: tip for other, tip in tips.items() if tip is not None}
        tip = max(heads.values(), key=direction.dot, default=point)
        kind: EndKind = "head" if heads else "plain"
        return _End(self._find_node(tip, direction), kind, tip, list(heads))

    def _find_node(self, tip: np.ndarray, direction: np.ndarray) -> int | None:
        """Return the index of the node that `tip` touches or points at, if it is unambiguous."""
        distances = shapely.distance(self.areas, shapely.Point(tip)) / self.line_height
        ray = shapely.LineString([tip, tip + MAX_TEXT_GAP * self.line_height * direction])
        is_ahead = self.is_bare & shapely.dwithin(self.areas, ray, MAX_SHAPE_GAP * self.line_height)
        distances[(distances > MAX_SHAPE_GAP) & ~is_ahead] = np.inf
        nearest, second = np.sort([*distances, np.inf])[:2]
        return int(distances.argmin()) if nearest + MIN_DISTANCE_MARGIN < second else None
