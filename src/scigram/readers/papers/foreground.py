"""Compute a page's foreground mask. Objects' bounding boxes ignore clipping and colour."""

import math

import cv2
import numpy as np
import pypdfium2 as pdfium

from scigram.images.bounding_box import BoundingBox
from scigram.readers.pdf.images import render_region

_BACKGROUND_THRESHOLD = 245  # a pixel at or above this in every channel is background
_FRAME_WIDTH = 5  # points: a frame's line and its rounded corners


class ForegroundMask:
    """A binary mask of a page, with about one pixel per point."""

    def __init__(
        self,
        document: pdfium.PdfDocument,
        page_index: int,
        page_box: BoundingBox,
        area: BoundingBox,
    ) -> None:
        image = render_region(document, page_index, page_box, scale=1).convert("RGB")
        self._scale = image.width / page_box.width
        background = cv2.inRange(np.asarray(image), (_BACKGROUND_THRESHOLD,) * 3, (255,) * 3)
        self._mask = np.zeros(background.shape, np.uint8)
        self._mask[self._get_slices(area)] = background[self._get_slices(area)] == 0

    def has_foreground(self, box: BoundingBox) -> bool:
        return bool(self._mask[self._get_slices(box)].any())

    def erase_box(self, box: BoundingBox) -> None:
        self._mask[self._get_slices(box)] = 0

    def erase_frame(self, box: BoundingBox) -> None:
        inside = self._get_slices(box.pad(-_FRAME_WIDTH))
        interior_mask = self._mask[inside].copy()
        self.erase_box(box)
        self._mask[inside] = interior_mask

    def find_components(self) -> list[BoundingBox]:
        """Return the bounding box of each connected component."""
        stats = cv2.connectedComponentsWithStats(self._mask)[2][1:, :4] / self._scale
        return [BoundingBox(x, y, x + width, y + height) for x, y, width, height in stats.tolist()]

    def _get_slices(self, box: BoundingBox) -> tuple[slice, slice]:
        left, top, right, bottom = (max(side * self._scale, 0) for side in box)
        return slice(int(top), math.ceil(bottom)), slice(int(left), math.ceil(right))
