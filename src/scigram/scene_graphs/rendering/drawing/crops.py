"""Crops of the book's own images, as decoration."""

import numpy as np
from PIL import Image

from scigram.scene_graphs.rendering.context import RenderContext

THUMBNAIL_SIDE = 48
CANDIDATE_COUNT = 6
# Text and arrows are drawn on flat colour. A crop with little of that is most often part of a
# photograph, and seldom shows anything that the scene graph lacks.
MAX_FLAT_FRACTION = 0.2  # of the pixels that have about the most frequent luma
LUMA_BIN_WIDTH = 4
MIN_SIDE = 16  # pixels


def choose_crop(
    sha256: str, context: RenderContext, aspect_ratio: float, min_fraction: float
) -> Image.Image | None:
    """Return a random detailed region of an image, or None if none is found.

    The region is at least `min_fraction` as wide as the largest one of `aspect_ratio`.
    """
    image, random = context.open_image(sha256), context.random
    thumbnail = image.resize((THUMBNAIL_SIDE, THUMBNAIL_SIDE), Image.Resampling.NEAREST)
    luma = np.asarray(thumbnail.convert("L")) // LUMA_BIN_WIDTH
    max_width = min(image.width, image.height * aspect_ratio)
    for _ in range(CANDIDATE_COUNT):
        width = max_width * random.uniform(min_fraction, min(1, 2 * min_fraction))
        height = width / aspect_ratio
        left, top = random.uniform(0, image.width - width), random.uniform(0, image.height - height)
        box = np.array([left, top, left + width, top + height])
        x0, y0, x1, y1 = (box / (image.size * 2) * THUMBNAIL_SIDE).astype(int)
        region = luma[y0 : y1 + 1, x0 : x1 + 1]
        flat_fraction = np.bincount(region.ravel()).max() / region.size
        if min(width, height) >= MIN_SIDE and flat_fraction <= MAX_FLAT_FRACTION:
            return image.crop((left, top, left + width, top + height)).convert("RGB")
    return None
