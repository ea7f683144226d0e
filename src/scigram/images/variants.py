"""Variants of an image that an affine alignment does not search: inverted, mirrored or rotated."""

from collections.abc import Iterator

import cv2
import numpy as np

from scigram.images.sketches import THUMBNAIL_SIZE, ImageFeatures, build_features, compute_contrasts

MIN_LIGHT_MEDIAN = 176  # of 255
MIN_REORIENTED_COSINE = 0.6


def generate_orientations(pixels: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the 7 other rotations and reflections of `pixels`, over its last two axes."""
    for rotation_count in range(4):
        rotated = np.rot90(pixels, rotation_count, axes=(-2, -1))
        if rotation_count:
            yield rotated
        yield rotated[..., ::-1]


def can_be_inverted(first: ImageFeatures, second: ImageFeatures) -> bool:
    """Return False if both images have a light background, or both a dark one."""
    medians = np.array([np.median(first.coarse), np.median(second.coarse)])
    return bool(medians.min() < MIN_LIGHT_MEDIAN and medians.max() > 255 - MIN_LIGHT_MEDIAN)


def invert_features(features: ImageFeatures) -> ImageFeatures:
    return build_features(255 - features.grey, features.frame)


def reorient_features(first: ImageFeatures, second: ImageFeatures) -> ImageFeatures | None:
    """Return `first` in the orientation and polarity whose thumbnail best matches `second`'s.

    Returns None if that is its own orientation, or if the cosine is under MIN_REORIENTED_COSINE.
    """
    thumbnail, second_thumbnail = (
        cv2.resize(features.grey, THUMBNAIL_SIZE, interpolation=cv2.INTER_AREA)
        for features in (first, second)
    )
    contrasts = compute_contrasts(np.array([thumbnail, *generate_orientations(thumbnail)]))
    cosines = contrasts @ compute_contrasts(second_thumbnail[None])[0]
    index = int(np.abs(cosines).argmax())
    if index == 0 or abs(cosines[index]) < MIN_REORIENTED_COSINE:
        return None
    grey = np.ascontiguousarray([first.grey, *generate_orientations(first.grey)][index])
    content_frame = np.diag([grey.shape[1], grey.shape[0], 1.0])
    return build_features(grey if cosines[index] > 0 else 255 - grey, content_frame)
