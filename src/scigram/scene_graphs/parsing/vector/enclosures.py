"""The closed paths of a drawing that enclose text."""

from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from scigram.images.bounding_box import BoundingBox
from scigram.images.drawing import VectorDrawing
from scigram.scene_graphs.parsing.shapes import Enclosure, fit_enclosure


def find_exact_enclosures(
    drawing: VectorDrawing, erased: np.ndarray, texts: Sequence[BoundingBox]
) -> list[Enclosure | None]:
    """Return the smallest closed path around each of `texts`, if it is a regular shape."""
    polygons = [shapely.Polygon(path.points) for path in drawing.polylines if path.is_closed]
    polygons = sorted(filter(shapely.is_valid, polygons), key=shapely.area)
    enclosures = []
    for text in texts:
        core = shapely.box(*text.pad(-0.4 * min(text.width, text.height)))
        indexes = np.flatnonzero(shapely.contains(polygons, core) if polygons else [])
        enclosures.append(_build_enclosure(polygons[indexes[0]], erased) if len(indexes) else None)
    return enclosures


def _build_enclosure(polygon: shapely.Polygon, erased: np.ndarray) -> Enclosure | None:
    """Return the enclosure of `polygon`, with the rendered fill, to which opacity is applied."""
    corners = (shapely.get_coordinates(polygon) - 0.5).round().astype(np.int32)
    mask = cv2.fillPoly(np.zeros(erased.shape[:2], np.uint8), [corners], 1)
    left, top, width, height = cv2.boundingRect(mask)
    box = BoundingBox(left, top, left + width, top + height)
    return fit_enclosure(erased, mask[box.slices] > 0, box) if width else None
