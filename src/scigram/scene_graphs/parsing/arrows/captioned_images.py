"""Detection of the nodes that are drawn as a small image with a caption."""

from collections.abc import Mapping

import cv2
import numpy as np

from scigram.images.bounding_box import BoundingBox

MIN_COUNT = 3  # fewer captioned areas are more often drawings, whose parts the arrows point at
MAX_SIZE_RATIO = 2  # of an image's longer side to the median
# In line heights.
MIN_THICKNESS = 0.7
SIDE_RANGE = (1.3, 12)
MAX_CAPTION_GAP = 1.7


def find_captioned_images(
    foreground: np.ndarray, texts: Mapping[int, BoundingBox], height: float
) -> dict[int, BoundingBox]:
    """Return, by the key of its caption in `texts`, each of several solid areas of similar size.

    All captions are on one side of their images: below, above or to the right.
    """
    solid = cv2.morphologyEx(foreground.view(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5)))
    core = cv2.morphologyEx(solid, cv2.MORPH_OPEN, np.ones((int(MIN_THICKNESS * height) | 1,) * 2))
    boxes = [
        BoundingBox(left, top, left + width, top + rows)
        for left, top, width, rows, _ in cv2.connectedComponentsWithStats(core)[2][1:].tolist()
        if SIDE_RANGE[0] <= max(width, rows) / height <= SIDE_RANGE[1]
    ]
    images = max((_match_captions(boxes, texts, side, height) for side in range(3)), key=len)
    sides = {key: max(box.width, box.height) for key, box in images.items()}
    median_side = np.median([*sides.values()] or 1)
    similar = {
        key: box.pad_pixels(0.25 * height)
        for key, box in images.items()
        if 1 / MAX_SIZE_RATIO <= sides[key] / median_side <= MAX_SIZE_RATIO
    }
    return similar if len(similar) >= MIN_COUNT else {}


def _match_captions(
    boxes: list[BoundingBox], texts: Mapping[int, BoundingBox], side: int, height: float
) -> dict[int, BoundingBox]:
    """Return the `boxes` that have a text centred below (`side` 0), above (1) or right (2)."""
    pairs = []
    for box in boxes:
        for key, text in texts.items():
            gap = (text.top - box.bottom, box.top - text.bottom, text.left - box.right)[side]
            offset = abs(text.centre[side == 2] - box.centre[side == 2])
            is_centred = offset < 0.25 * (box.height if side == 2 else box.width)
            if is_centred and -0.3 < gap / height < MAX_CAPTION_GAP:
                pairs.append((gap, key, box))
    images: dict[int, BoundingBox] = {}
    for _, key, box in sorted(pairs):
        if key not in images and box not in images.values():
            images[key] = box
    return images
