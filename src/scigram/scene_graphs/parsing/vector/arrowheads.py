"""Recognition of the arrowhead at the end of a drawing's line."""

import numpy as np
import shapely

MIN_ALIGNMENT = 0.85  # the cosine between the axis of an arrowhead and its line
MAX_GAP = 0.25  # between an arrowhead and the end of its line, relative to the arrowhead's size


def find_tip(hull: shapely.Polygon, end: np.ndarray, direction: np.ndarray) -> np.ndarray | None:
    """Return the tip of `hull`, if it is an arrowhead at `end` that points in `direction`.

    A dot, diamond, bar or inverted triangle is not an arrowhead.
    """
    corners = shapely.get_coordinates(hull)
    if hull.distance(shapely.Point(end)) > MAX_GAP * np.ptp(corners, axis=0).max() + 1:
        return None
    tip: np.ndarray = corners[np.argmax(corners @ direction)]
    axis = tip - shapely.get_coordinates(hull.centroid)[0]
    axis /= np.hypot(*axis)
    depths, offsets = (tip - corners) @ axis, np.abs((tip - corners) @ [-axis[1], axis[0]])
    is_tapered = (offsets / offsets.max() <= 1.3 * depths / depths.max() + 0.25).all()
    return tip if is_tapered and axis @ direction >= MIN_ALIGNMENT else None
