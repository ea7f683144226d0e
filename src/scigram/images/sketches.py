"""The features by which images are compared: thumbnails, a normalized image and keypoints."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL.Image import Image, Resampling

THUMBNAIL_SIZE = (30, 30)  # a database page of the journal holds the thumbnails of two images
NORMALIZED_SIDE = 440  # the normalized image has the area of a square with this side
COARSE_FACTOR = 4  # the downscaling factor of `ImageFeatures.coarse`
KEYPOINT_COUNT = 600
MARGIN_TOLERANCE = 24  # grey levels
MIN_CONTENT_SIDE = 16  # pixels per side


@dataclass(frozen=True)
class ImageFeatures:
    """A greyscale image at a standard size and without its margins, with its SIFT keypoints."""

    grey: np.ndarray
    coarse: np.ndarray
    frame: np.ndarray  # the affine transform from the unit square to the image with its margins
    points: np.ndarray
    descriptors: np.ndarray


def build_thumbnails(image: Image) -> bytes:
    """Return two thumbnails: with the margins, which a mask may extend into, and without."""
    grey = image.convert("L")
    left, top, width, height = _find_content_box(np.asarray(grey))
    boxes = None, (left, top, left + width, top + height)
    return b"".join(grey.resize(THUMBNAIL_SIZE, Resampling.BOX, box).tobytes() for box in boxes)


def extract_features(image: Image) -> ImageFeatures:
    """Return the features of `image`, cropped to its content and resized to the standard area."""
    uncropped = np.asarray(image.convert("L"))
    left, top, width, height = _find_content_box(uncropped)
    grey = _scale_image(
        uncropped[top : top + height, left : left + width],
        NORMALIZED_SIDE / np.sqrt(width * height),
    )
    scaling = np.diag([grey.shape[1] / width, grey.shape[0] / height, 1])
    frame = scaling @ [[image.width, 0, -left], [0, image.height, -top], [0, 0, 1]]
    return build_features(grey, frame)


def build_features(grey: np.ndarray, frame: np.ndarray) -> ImageFeatures:
    return ImageFeatures(
        grey, _scale_image(grey, 1 / COARSE_FACTOR), frame, *_detect_keypoints(grey)
    )


def compute_contrasts(thumbnails: np.ndarray) -> np.ndarray:
    """Return each thumbnail's local contrast as a unit vector, which inversion negates.

    The contrast is capped, so that a bold mask counts no more than a faint line.
    """
    rows = thumbnails.astype(np.float32, order="C")
    for grey in rows:
        grey -= cv2.blur(grey, (3, 3))
    rows = np.tanh(np.divide(rows, 10, out=rows), out=rows).reshape(len(rows), -1)
    rows /= np.sqrt(np.vecdot(rows, rows)).clip(min=1)[:, None]
    return rows


def compute_scaled_size(grey: np.ndarray, scale: float) -> list[int]:
    return [max(round(side * scale), 1) for side in grey.shape[::-1]]


def _scale_image(grey: np.ndarray, scale: float) -> np.ndarray:
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(grey, compute_scaled_size(grey, scale), interpolation=method)


def _find_content_box(grey: np.ndarray) -> tuple[int, int, int, int]:
    """Return the left, top, width and height inside up to two nested uniform margins."""
    left, top, (height, width) = 0, 0, grey.shape
    for _ in range(2):
        region = grey[top : top + height, left : left + width]
        margin = int(region[0, 0])
        differs = (region < margin - MARGIN_TOLERANCE) | (region > margin + MARGIN_TOLERANCE)
        x, y, w, h = cv2.boundingRect(differs.view(np.uint8))
        if min(w, h) >= MIN_CONTENT_SIDE:
            left, top, width, height = left + x, top + y, w, h
    return left, top, width, height


def _detect_keypoints(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the SIFT points and descriptors, computed at half size since SIFT upsamples by 2."""
    keypoints, descriptors = cv2.SIFT.create(KEYPOINT_COUNT).detectAndCompute(
        _scale_image(grey, 0.5), None
    )
    points = 2 * np.array([keypoint.pt for keypoint in keypoints], np.float32)
    return points, np.array(descriptors if keypoints else [], np.uint8)
