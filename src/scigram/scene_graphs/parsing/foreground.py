"""The foreground mask around a text box."""

from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np

from scigram.images.bounding_box import BoundingBox, compute_enclosing_box

FOREGROUND_CONTRAST = 60  # of 255, in any channel: above JPEG ringing, below a thin grey line
MAX_BACKGROUND_CONTRAST = 22  # above this, inpainting would be visible
WINDOW_MARGIN = 3  # line heights on each side of the text
GLYPH_MARGIN = 2  # pixels of antialiasing around a glyph


@dataclass(frozen=True)
class TextRegion:
    """A window of the image around a text box. Boxes are in image coordinates."""

    window: BoundingBox
    text: BoundingBox  # the tight bounding box of the glyphs
    line_height: float
    pixels: np.ndarray
    contrast: np.ndarray  # each pixel's distance from the background colour
    foreground: np.ndarray  # the foreground mask, without `text`

    def get_slices(self, box: BoundingBox) -> tuple[slice, slice]:
        """Return the row and column slices of `box` in the window's arrays."""
        return box.translate(-self.window.left, -self.window.top).slices

    def find_foreground_points(self, box: BoundingBox) -> np.ndarray:
        """Return the x and y of each foreground pixel in `box`, which must lie in the window."""
        return np.argwhere(self.foreground[self.get_slices(box)])[:, ::-1] + box[:2]


def extract_text_region(pixels: np.ndarray, box: BoundingBox, line_height: float) -> TextRegion:
    """Return the region around the OCR box `box`, with its glyphs separated from the drawing."""
    line_height = min(line_height, max(pixels.shape) / 12)  # bounds the memory for large fonts
    window = box.pad_pixels(WINDOW_MARGIN * line_height + 2 * GLYPH_MARGIN)
    background = np.median(crop_pixels(pixels, box.pad_pixels(1)).reshape(-1, 3), axis=0)
    patch = crop_pixels(pixels, window)
    contrast = compute_contrast(patch, background)
    is_in_image = np.zeros(contrast.shape, bool)
    is_in_image[BoundingBox.from_array(pixels).translate(-window.left, -window.top).slices] = True
    foreground = (contrast > FOREGROUND_CONTRAST) & is_in_image
    inner = box.translate(-window.left, -window.top)
    # A glyph that touches a line is not a separate component, but is mostly in the box's centre.
    middle = inner.pad_pixels(-0.25 * min(line_height, box.width, box.height))
    text = compute_enclosing_box(
        [middle, *_find_components_in_box(foreground, inner.pad_pixels(0.15 * line_height))]
    )
    text = text.pad_pixels(GLYPH_MARGIN)
    foreground[text.slices] = False
    return TextRegion(window, text.translate(*window[:2]), line_height, patch, contrast, foreground)


def compute_contrast(pixels: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Return each pixel's largest channel difference from `background`, a colour or an image."""
    difference = cv2.absdiff(pixels, np.full_like(pixels, background.round()))
    return reduce(cv2.max, cv2.split(difference))


def compute_gradient(pixels: np.ndarray) -> np.ndarray:
    """Return the largest range of a channel in each pixel's 3 by 3 neighbourhood."""
    gradient = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return reduce(cv2.max, cv2.split(gradient))


def find_border_components(foreground: np.ndarray) -> np.ndarray:
    """Return a mask of 0 and 1 with the components of `foreground` that touch its border."""
    _, components = cv2.connectedComponents(foreground.view(np.uint8))
    border = np.concatenate([components[[0, -1]].ravel(), components[:, [0, -1]].ravel()])
    return np.isin(components, border[border > 0]).view(np.uint8)


def shrink_ocr_box(box: BoundingBox) -> BoundingBox:
    """Return the part of `box` that is certain to be text, since OCR boxes are loose."""
    return box.pad_pixels(-min(0.12 * min(box.width, box.height), 4))


def crop_pixels(pixels: np.ndarray, box: BoundingBox) -> np.ndarray:
    """Return the pixels of `box`, replicating the border where it exceeds the image."""
    rows = np.arange(box.top, box.bottom).clip(0, pixels.shape[0] - 1)
    columns = np.arange(box.left, box.right).clip(0, pixels.shape[1] - 1)
    return pixels.take(rows, axis=0).take(columns, axis=1)


def _find_components_in_box(foreground: np.ndarray, box: BoundingBox) -> list[BoundingBox]:
    stats = cv2.connectedComponentsWithStats(foreground.view(np.uint8))[2][1:].tolist()
    components = (
        BoundingBox(left, top, left + width, top + height) for left, top, width, height, _ in stats
    )
    return [component for component in components if box.contains(component)]
