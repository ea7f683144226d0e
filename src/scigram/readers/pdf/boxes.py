"""The position of a bounding box relative to a caption."""

from scigram.images.bounding_box import BoundingBox

ABOVE, BELOW = -1, 1


def measure_distances(box: BoundingBox, caption: BoundingBox, side: int) -> tuple[float, float]:
    """Return the distances from `caption` to the near and far edges of `box`, towards `side`."""
    if side == ABOVE:
        return caption.top - box.bottom, caption.top - box.top
    return box.top - caption.bottom, box.bottom - caption.bottom
