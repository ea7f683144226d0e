"""Detection of the shapes that enclose text: boxes, ovals and diamonds."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Shape
from scigram.scene_graphs.parsing.foreground import compute_gradient

EDGE_CONTRASTS = (30, 10)  # the lower one finds a pale fill that has no outline
MIN_SOLIDITY = 0.9  # the area of a region over that of its convex hull
MIN_SYMMETRY = 0.86  # the intersection over union of a region with its mirror image
MAX_PADDING = 4  # line heights between a text and each side of its shape


@dataclass(frozen=True, eq=False)
class Enclosure:
    """The interior of a convex outline or fill."""

    hull: np.ndarray  # its corners' x and y
    shape: Shape | None
    fill: np.ndarray | None  # null unless one colour covers most of it

    @property
    def bbox(self) -> BoundingBox:
        return BoundingBox(*self.hull.min(axis=0).tolist(), *(self.hull.max(axis=0) + 1).tolist())

    def contains_centre_of(self, box: BoundingBox) -> bool:
        return cv2.pointPolygonTest(self.hull, box.centre, measureDist=False) > 0

    def is_centred_on(self, text: BoundingBox, line_height: float) -> bool:
        """Return True if this has the size and position of a shape that is drawn for `text`."""
        box = self.bbox
        offset_x, offset_y = np.abs(np.subtract(box.centre, text.centre))
        max_side = 1.6 * max(text.width, text.height) + 2 * MAX_PADDING * line_height
        is_centred = offset_x < 0.2 * box.width and offset_y < 0.2 * box.height
        return (is_centred or self.shape == "rectangle") and max(box.width, box.height) <= max_side


def find_enclosures(erased: np.ndarray, texts: Sequence[BoundingBox]) -> list[Enclosure | None]:
    """Return the innermost enclosure of each of `texts`. `erased` is the image without glyphs."""
    gradient = compute_gradient(erased)
    for text in texts:
        gradient[text.pad(-2).slices] = 0  # glyphs that touch an outline were not erased
    enclosures: list[Enclosure | None] = [None] * len(texts)
    for contrast in EDGE_CONTRASTS:
        is_smooth = (gradient <= contrast).view(np.uint8)
        _, regions, stats, _ = cv2.connectedComponentsWithStats(is_smooth, connectivity=4)
        by_region: dict[int, Enclosure | None] = {0: None}
        for index, text in enumerate(texts):
            region = int(np.bincount(regions[text.slices].ravel(), minlength=1).argmax())
            left, top, width, height, _ = stats[region].tolist()
            box = BoundingBox(left, top, left + width, top + height)
            if region not in by_region:
                by_region[region] = fit_enclosure(erased, regions[box.slices] == region, box)
            found, previous = by_region[region], enclosures[index]
            is_smaller = not previous or box.width * box.height < 0.5 * _get_area(previous.bbox)
            is_around_text = box.pad(4).contains(text) and not text.contains(box)
            if found and is_smaller and is_around_text:
                enclosures[index] = found
    return enclosures


def _get_area(box: BoundingBox) -> float:
    return box.width * box.height


def fit_enclosure(pixels: np.ndarray, region: np.ndarray, box: BoundingBox) -> Enclosure | None:
    """Return the enclosure that the mask `region` of `box` forms, if it is convex and symmetric."""
    bounds = BoundingBox.from_array(pixels)
    if sum(np.equal(box, bounds)) > 1:
        return None
    contours, _ = cv2.findContours(region.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    contour = max(contours, key=len)
    hull = cv2.convexHull(contour)[:, 0]
    if len(hull) < 3 or cv2.contourArea(contour) < MIN_SOLIDITY * cv2.contourArea(hull):
        return None
    mask = cv2.fillConvexPoly(np.zeros(region.shape, np.uint8), hull, 1) > 0
    symmetry = max(_compute_overlap(mask, mirror) for mirror in (mask[:, ::-1], mask[::-1, ::-1]))
    if symmetry < MIN_SYMMETRY:
        return None
    colors = pixels[box.slices][mask][::7]
    fill = np.median(colors, axis=0)
    is_uniform = (np.abs(colors - fill).max(axis=1) < 25).mean() > 0.8
    hull = (hull + box[:2]).astype(np.int32)
    return Enclosure(hull, _classify_shape(mask), fill if is_uniform else None)


def _classify_shape(mask: np.ndarray) -> Shape | None:
    height, width = mask.shape
    y, x = np.abs(np.ogrid[-1 : 1 : height * 1j]), np.abs(np.ogrid[-1 : 1 : width * 1j])[None]
    y = y[:, None]
    is_round = 0.93 < width / height < 1.07
    if mask.mean() > 0.955:
        return "rectangle"
    if _compute_overlap(mask, x**2 + y**2 <= 1.02) > 0.96:
        return "circle" if is_round else None if 0.8 < width / height < 1.25 else "oval"
    return "diamond" if _compute_overlap(mask, x + y <= 1.03) > 0.9 else None


def _compute_overlap(first: np.ndarray, second: np.ndarray) -> float:
    return float((first & second).sum() / (first | second).sum())
