"""Search for the affine transform that aligns two images, and score the alignment.

Scores are journalled: see `Measurement` in services/image_store.py before changing them.
"""

from collections.abc import Iterator
from operator import itemgetter

import cv2
import numpy as np

from scigram.images.edge_similarity import align_pair, compute_edge_similarity
from scigram.images.match_verification import verify_match
from scigram.images.sketches import COARSE_FACTOR, ImageFeatures, compute_scaled_size
from scigram.images.variants import can_be_inverted, invert_features, reorient_features

MIN_INLIERS = 4
TEMPLATE_SCALES = np.geomspace(0.6, 1, 16)  # relative to the largest scale that fits
MIN_TEMPLATE_SCORE = 0.75
REFINEMENT_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 0.001)
MIN_REFINEMENT_SCORE = 0.1  # a transform with a lower score is not refined
EARLY_EXIT_SCORE = 0.8  # a higher score ends the search
MIN_REORIENTED_AGREEMENT = 0.6  # 7 more orientations give simple drawings more false positives


def compute_agreement(first: ImageFeatures, second: ImageFeatures) -> float:
    """Return the edge similarity of two images in the best alignment, polarity and orientation."""
    score = _score_best_transform(first, second)
    if score <= EARLY_EXIT_SCORE and can_be_inverted(first, second):
        score = max(score, _score_best_transform(invert_features(first), second))
    reoriented = reorient_features(first, second) if score <= EARLY_EXIT_SCORE else None
    if reoriented is not None:
        reoriented_score = _score_best_transform(reoriented, second)
        if reoriented_score >= MIN_REORIENTED_AGREEMENT:
            score = max(score, reoriented_score)
    return score


def _score_best_transform(first: ImageFeatures, second: ImageFeatures) -> float:
    """Return the score of the best transform, or 0 if verification rejects that match."""
    score, transform = _find_best_transform(first, second)
    pair = align_pair(first.grey, second.grey, transform)
    return score if pair is not None and verify_match(pair) else 0.0


def _find_best_transform(first: ImageFeatures, second: ImageFeatures) -> tuple[float, np.ndarray]:
    scored = []
    for transform in _generate_transforms(first, second):
        scored.append((compute_edge_similarity(first.grey, second.grey, transform), transform))
        if scored[-1][0] > EARLY_EXIT_SCORE:
            return scored[-1]
    score, transform = max(scored, key=itemgetter(0))
    if score >= MIN_REFINEMENT_SCORE:
        for refined in _refine_transform(first, second, transform):
            scored.append((compute_edge_similarity(first.grey, second.grey, refined), refined))
    return max(scored, key=itemgetter(0))


def _generate_transforms(first: ImageFeatures, second: ImageFeatures) -> Iterator[np.ndarray]:
    """Yield candidate transforms from `first` to `second`: those that align their frames and their
    content boxes, then those from keypoint matching and template matching.
    """
    yield (second.frame @ np.linalg.inv(first.frame))[:2]
    (height, width), (second_height, second_width) = first.grey.shape, second.grey.shape
    yield np.array([[second_width / width, 0, 0], [0, second_height / height, 0]])
    yield from _match_keypoints(first, second)
    yield from _match_template(first, second)
    yield from map(cv2.invertAffineTransform, _match_template(second, first))


def _match_keypoints(first: ImageFeatures, second: ImageFeatures) -> Iterator[np.ndarray]:
    if min(len(first.points), len(second.points)) < MIN_INLIERS:
        return
    descriptors = first.descriptors.astype(np.float32), second.descriptors.astype(np.float32)
    neighbours = cv2.BFMatcher().knnMatch(*descriptors, k=2)
    # Keep one match per target: many matches to one point would fit a degenerate transform.
    matches = {
        best.trainIdx: best.queryIdx
        for best, second_best in neighbours
        if best.distance < 0.8 * second_best.distance
    }
    if len(matches) >= MIN_INLIERS:
        source, target = first.points[list(matches.values())], second.points[list(matches)]
        for estimate in (cv2.estimateAffinePartial2D, cv2.estimateAffine2D):
            transform, inliers = estimate(source, target)
            if transform is not None and inliers.sum() >= MIN_INLIERS:
                yield transform


def _match_template(crop: ImageFeatures, full: ImageFeatures) -> Iterator[np.ndarray]:
    """Yield the transform that locates `crop` in `full`, for images with few distinct keypoints."""
    score, scale, left, top = _locate_template(cv2.pyrDown(crop.coarse), cv2.pyrDown(full.coarse))
    if score >= MIN_TEMPLATE_SCORE:
        initial_transform = np.array([[scale, 0, left], [0, scale, top]]) * [
            1,
            1,
            2 * COARSE_FACTOR,
        ]
        yield from _refine_transform(crop, full, initial_transform)


def _refine_transform(
    first: ImageFeatures, second: ImageFeatures, initial_transform: np.ndarray
) -> list[np.ndarray]:
    """Return the locally optimal transform in a list, which is empty if ECC does not converge."""
    start = (initial_transform / [1, 1, COARSE_FACTOR]).astype(np.float32)
    try:
        _, transform = cv2.findTransformECC(
            first.coarse, second.coarse, start, criteria=REFINEMENT_CRITERIA
        )
    except cv2.error:
        return []
    return [transform * [1, 1, COARSE_FACTOR]]


def _locate_template(crop: np.ndarray, full: np.ndarray) -> tuple[float, float, int, int]:
    """Return the score, scale, left and top of the best match of `crop` in `full`."""
    matches = []
    for scale in min(np.divide(full.shape, crop.shape)) * TEMPLATE_SCALES:
        template = cv2.resize(crop, compute_scaled_size(crop, scale))
        scores = cv2.matchTemplate(full, template, cv2.TM_CCOEFF_NORMED)
        _, score, _, (left, top) = cv2.minMaxLoc(scores)
        matches.append((score, scale, left, top))
    return max(matches)
