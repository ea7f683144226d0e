"""Exact nearest-neighbour search over perceptual hashes and embeddings, in blocks."""

from collections.abc import Iterator

import numpy as np

HASH_BLOCK_SIZE = 64
MAX_HASH_PARTS = 16  # per hash; shorter parts collide too often to prune the search
SCORE_BLOCK_SIZE = 2**23


def find_close_hashes(hashes: np.ndarray, max_bits: int) -> np.ndarray:
    """Return the sorted index pairs (later, earlier) of hashes within Hamming distance `max_bits`.

    Two such 64-bit hashes are equal in at least one of `max_bits` + 1 parts.
    """
    part_count = max_bits + 1
    masks = [sum(1 << bit for bit in range(first, 64, part_count)) for first in range(part_count)]
    pairs = [np.empty((0, 2), np.int64)]
    for mask in masks if part_count < MAX_HASH_PARTS else [0]:
        pairs += _find_close_pairs_by_key(hashes & np.uint64(mask), hashes, max_bits)
    return np.unique(np.concatenate(pairs), axis=0)


def _find_close_pairs_by_key(
    keys: np.ndarray, hashes: np.ndarray, max_bits: int
) -> Iterator[np.ndarray]:
    order = keys.argsort(kind="stable")
    keys, hashes = keys[order], hashes[order]
    for top in range(0, len(hashes), HASH_BLOCK_SIZE):
        left, end = keys.searchsorted(keys[top]), top + HASH_BLOCK_SIZE
        distances = np.bitwise_count(hashes[top:end, None] ^ hashes[left:end])
        rows, columns = np.divmod(np.flatnonzero(distances <= max_bits), distances.shape[1])
        pairs = np.column_stack([order[rows + top], order[columns + left]])
        yield pairs[pairs[:, 0] > pairs[:, 1]]


def find_close_vectors(
    queries: np.ndarray, vectors: np.ndarray, max_count: int, min_score: float
) -> Iterator[tuple[int, int]]:
    """Yield (query, vector) indexes of each query's top `max_count` scores from `min_score` up."""
    for start, scores in _compute_dot_products(queries, vectors):
        rows = np.arange(len(scores))
        for _ in range(max_count):  # for a small count, faster than `find_top_indexes`
            best = scores.argmax(axis=1)
            is_close = scores[rows, best] >= min_score
            yield from zip(rows[is_close] + start, best[is_close], strict=True)
            scores[rows, best] = -np.inf


def find_nearest_vectors(queries: np.ndarray, vectors: np.ndarray, count: int) -> np.ndarray:
    """Return, per query, the unordered indexes of the `count` vectors with the top dot products."""
    return np.concatenate(
        [find_top_indexes(scores, count) for _, scores in _compute_dot_products(queries, vectors)]
    )


def _compute_dot_products(
    queries: np.ndarray, vectors: np.ndarray
) -> Iterator[tuple[int, np.ndarray]]:
    block_size = max(SCORE_BLOCK_SIZE // len(vectors), 128)  # smaller blocks are memory-bound
    return (
        (i, queries[i : i + block_size] @ vectors.T) for i in range(0, len(queries), block_size)
    )


def find_top_indexes(scores: np.ndarray, count: int) -> np.ndarray:
    """Return the unordered indexes of the `count` highest scores along the last axis."""
    count = min(count, scores.shape[-1])
    return np.argpartition(scores, -count)[..., -count:].copy()
