"""Removal of a text from an image."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.parsing.foreground import (
    FOREGROUND_CONTRAST,
    compute_contrast,
    crop_pixels,
    find_border_components,
)

# JPEG ringing extends up to one block from the text.
JPEG_BLOCK = 8
MAX_RINGING = 16


def erase_glyphs(pixels: np.ndarray, texts: Sequence[BoundingBox]) -> np.ndarray:
    """Return `pixels` without the glyphs in `texts`, but with the lines that pass through them."""
    erased = pixels.copy()
    for text in texts:
        window = erased[text.pad(2).slices]
        background = np.median(window, axis=(0, 1))
        foreground = compute_contrast(window, background) > FOREGROUND_CONTRAST
        drawing = find_border_components(foreground)
        near_glyphs = cv2.dilate((foreground > drawing).view(np.uint8), np.ones((5, 5)))
        window[near_glyphs > cv2.dilate(drawing, np.ones((3, 3)))] = background
    return erased


def inpaint_box(image: Image.Image, box: BoundingBox) -> None:
    """Fill `box` in `image` with the surrounding background."""
    pixels, halo = np.asarray(image), box.pad_pixels(JPEG_BLOCK)
    margins = ((JPEG_BLOCK, JPEG_BLOCK), (JPEG_BLOCK, JPEG_BLOCK), (0, 0))
    blank = np.pad(_estimate_background(pixels, box), margins, mode="edge")
    inpaint_mask = np.abs(crop_pixels(pixels, halo) - blank.astype(int)).max(axis=2) <= MAX_RINGING
    inpaint_mask[JPEG_BLOCK:-JPEG_BLOCK, JPEG_BLOCK:-JPEG_BLOCK] = True
    image.paste(
        Image.fromarray(blank), (int(halo.left), int(halo.top)), Image.fromarray(inpaint_mask)
    )


def _estimate_background(pixels: np.ndarray, box: BoundingBox) -> np.ndarray:
    """Return a blend of the rows above and below `box`, which does not reveal the label's width."""
    from scipy.ndimage import median_filter  # slow to import

    edges, height = crop_pixels(pixels, box.pad_pixels(1))[[0, -1], 1:-1], int(box.height)
    above, below = median_filter(edges, size=(1, 2 * height + 1, 1), mode="mirror")
    blend = np.linspace(above, below, height, dtype=float)
    # Ringing darkens those rows, so a uniform background takes its colour from a larger window.
    background_colour = np.median(crop_pixels(pixels, box.pad_pixels(2 * JPEG_BLOCK)), axis=(0, 1))
    blend[np.abs(blend - background_colour).max(axis=2) <= MAX_RINGING / 3] = background_colour
    return blend.round().astype(np.uint8)
