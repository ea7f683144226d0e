"""A figure's foreground, separated into the areas of its nodes and the strokes between them."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from scigram.images.bounding_box import BoundingBox, compute_enclosing_box
from scigram.scene_graphs.parsing.arrows.captioned_images import find_captioned_images
from scigram.scene_graphs.parsing.foreground import compute_contrast
from scigram.scene_graphs.parsing.shapes import Enclosure

LINE_HEIGHT = 26  # the image is scaled so that text has this height, in pixels
MAX_SIDE = 1800
STROKE_CONTRAST = 42
NO_NODE = -1
# In line heights.
BACKGROUND_WINDOW = 6
MAX_OUTLINE_WIDTH = 0.5


@dataclass(frozen=True)
class Canvas:
    """All arrays and lengths are at `scale` times the image's size."""

    scale: float
    line_height: float
    strokes: np.ndarray  # the foreground mask outside the nodes
    owners: np.ndarray  # the index of the node that covers each pixel, or NO_NODE
    images: dict[int, BoundingBox]  # with a caption, by its node's index; not scaled


def build_canvas(
    erased: np.ndarray,
    texts: Sequence[BoundingBox],
    enclosures: Sequence[Enclosure | None],
    line_height: float,
) -> Canvas:
    """Return the canvas of `erased`, an image without glyphs, which has a node for each text."""
    scale = min(LINE_HEIGHT / line_height, MAX_SIDE / max(erased.shape))
    height = line_height * scale
    size = max(round(erased.shape[1] * scale), 1), max(round(erased.shape[0] * scale), 1)
    contrast = compute_contrast(erased, _estimate_background(erased, enclosures, line_height))
    strokes = cv2.resize(contrast, size, interpolation=cv2.INTER_LINEAR) > STROKE_CONTRAST
    owners = np.full(strokes.shape, NO_NODE, np.int16)
    for index, (text, enclosure) in enumerate(zip(texts, enclosures, strict=True)):
        if enclosure:
            _claim_shape(owners, index, strokes, (enclosure.hull + 0.5) * scale - 0.5, height)
        else:
            owners[scale_box(text, scale).slices] = index
    is_bare = np.array([enclosure is None for enclosure in enclosures] + [True])
    strokes &= is_bare[owners]
    bare_texts = {i: scale_box(text, scale) for i, text in enumerate(texts) if is_bare[i]}
    images = find_captioned_images(strokes, bare_texts, height)
    if len(images) <= len(texts) - len(bare_texts):
        images = {}  # among shapes, these are empty shapes next to edge labels
    for index, image in images.items():
        area = compute_enclosing_box([image, bare_texts[index]]).slices
        owners[area], strokes[area] = index, False
    images = {index: scale_box(box, 1 / scale) for index, box in images.items()}
    return Canvas(scale, height, strokes, owners, images)


def scale_box(box: BoundingBox, scale: float) -> BoundingBox:
    return BoundingBox(*(round(side * scale) for side in box))


def _estimate_background(
    pixels: np.ndarray, enclosures: Sequence[Enclosure | None], line_height: float
) -> np.ndarray:
    """Return the local median colour, with each shape replaced by the colour around it."""
    step = max(int(line_height / 8), 1)
    small = pixels[::step, ::step].copy()
    for enclosure in filter(None, enclosures):
        ring = pixels[enclosure.bbox.pad_pixels(line_height / 2).slices]
        border = np.concatenate([ring[0], ring[-1], ring[:, 0], ring[:, -1]])
        color = np.median(border, axis=0).tolist()
        cv2.fillConvexPoly(small, enclosure.hull // step, color)
    radius = int(BACKGROUND_WINDOW * line_height / step / 2) + 1
    padded = cv2.copyMakeBorder(small, radius, radius, radius, radius, cv2.BORDER_REFLECT)
    small = cv2.medianBlur(padded, 2 * radius + 1)[radius:-radius, radius:-radius]
    enlarged = cv2.resize(small, None, fx=step, fy=step, interpolation=cv2.INTER_NEAREST)
    return enlarged[: pixels.shape[0], : pixels.shape[1]]


def _claim_shape(
    owners: np.ndarray, index: int, foreground: np.ndarray, hull: np.ndarray, height: float
) -> None:
    """Assign the interior `hull` and the outline around it to the node `index`."""
    max_width = int(MAX_OUTLINE_WIDTH * height) + 3
    corners = hull.round().astype(np.int32)
    window = BoundingBox(*corners.min(axis=0), *corners.max(axis=0)).pad(max_width + 3).slices
    outside = np.ones(foreground[window].shape, np.uint8)
    cv2.fillConvexPoly(outside, corners - (window[1].start, window[0].start), 0)
    distances = cv2.distanceTransform(outside, cv2.DIST_L2, 5).round().astype(int)
    ring_sizes = np.bincount(distances.ravel(), minlength=max_width + 1).clip(1)
    coverage = np.bincount(distances[foreground[window]], minlength=len(ring_sizes)) / ring_sizes
    outline_widths = np.flatnonzero(coverage[: max_width + 1] > 0.25)
    owners[window][distances <= outline_widths.max(initial=1) + 1] = index
