"""Near-duplicates: the same drawing resized, padded, cropped, masked, inverted or reoriented."""

from collections.abc import Iterable, Iterator
from itertools import batched

import numpy as np
import pandas as pd

from scigram.images.neighbours import find_close_vectors
from scigram.images.sketches import compute_contrasts
from scigram.images.variants import MIN_REORIENTED_COSINE, generate_orientations
from scigram.protocols.models import ImageEncoder, ImageStore

COLUMNS = {"sha256": "str", "reference": "str", "agreement": "float64"}
CANDIDATE_BATCH_SIZE = 20_000
# Chosen with benchmarks/copies.py.
NEIGHBOUR_COUNT = 3
MIN_COSINE = 0.7
MIN_THUMBNAIL_COSINE = 0.25
MIN_AGREEMENT = 0.3


def find_copies(
    candidates: Iterable[str], references: Iterable[str], store: ImageStore, encoder: ImageEncoder
) -> pd.DataFrame:
    """Return a row (`sha256`, `reference`, `agreement`) for each near-duplicate pair.

    `candidates` and `references` are SHA-256 digests. An image that is in both matches itself.
    """
    candidates, references = set(candidates), set(references)
    rows = [(sha256, sha256, 1.0) for sha256 in candidates & references]
    for pairs in _find_candidate_pairs(sorted(candidates), sorted(references), store, encoder):
        scored = zip(pairs, store.agreements(pairs), strict=True)
        rows += [(*pair, agreement) for pair, agreement in scored if agreement >= MIN_AGREEMENT]
    return pd.DataFrame(sorted(rows), columns=list(COLUMNS)).astype(COLUMNS)


def _find_candidate_pairs(
    candidates: list[str], references: list[str], store: ImageStore, encoder: ImageEncoder
) -> Iterator[list[tuple[str, str]]]:
    """Yield batches of (candidate, reference) pairs with similar embeddings or thumbnails.

    Embeddings are robust to cropping but sensitive to changed labels, which thumbnails are not.
    """
    if not candidates or not references:
        return
    reference_embeddings = encoder.embed_images(references)
    reference_contrasts = list(map(compute_contrasts, store.thumbnails(references).swapaxes(0, 1)))
    for batch in batched(candidates, CANDIDATE_BATCH_SIZE, strict=False):
        embeddings = encoder.embed_images(batch)
        index_pairs = set(
            find_close_vectors(embeddings, reference_embeddings, NEIGHBOUR_COUNT, MIN_COSINE)
        )
        views = zip(store.thumbnails(batch).swapaxes(0, 1), reference_contrasts, strict=True)
        for thumbnails, contrasts in views:
            index_pairs.update(_match_thumbnails(thumbnails, contrasts))
        yield [
            (batch[i], references[j]) for i, j in sorted(index_pairs) if batch[i] != references[j]
        ]


def _match_thumbnails(
    thumbnails: np.ndarray, reference_contrasts: np.ndarray
) -> Iterator[tuple[int, int]]:
    """Yield the index of a thumbnail and of a similar reference, in any polarity or orientation."""
    contrasts = compute_contrasts(thumbnails)
    for queries in (contrasts, -contrasts):
        yield from find_close_vectors(
            queries, reference_contrasts, NEIGHBOUR_COUNT, MIN_THUMBNAIL_COSINE
        )
    for reoriented in generate_orientations(contrasts.reshape(thumbnails.shape)):
        vectors = reoriented.reshape(contrasts.shape)
        for queries in (vectors, -vectors):
            yield from find_close_vectors(queries, reference_contrasts, 1, MIN_REORIENTED_COSINE)
