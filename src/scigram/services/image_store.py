"""The image store as a service, with journalled thumbnails and edge similarities."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import batched, groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL.Image import Image

from scigram.core.limits import read_limited_bytes
from scigram.core.threads import map_in_threads
from scigram.services.base import Service
from scigram.storage.images import open_image, write_image
from scigram.storage.pixel_index import store_by_pixels

THUMBNAIL_BATCH_SIZE = 100
FEATURE_CACHE_SIZE = 2048  # of about 0.25 MB each
MIN_RAY_REQUESTS = 2000  # fewer requests finish before Ray's workers have started
AGREEMENT_VERSION = 5  # `Measurement.version` of a pair, so that thumbnails keep their keys


class Measurement(NamedTuple):
    image: tuple[str, ...]
    version: int = 3  # increment it when a change to scigram.images changes the results


class ImageStore(Service):
    def put(self, data: bytes) -> str:
        return write_image(self.data_root, data)

    def put_rendered(self, data: bytes) -> str:
        return store_by_pixels(self.data_root, data)

    def fetch(self, url: str) -> bytes:
        return read_limited_bytes(Path(url))

    def open(self, sha256: str) -> Image:
        return open_image(self.data_root, sha256)

    def thumbnails(self, images: Sequence[str]) -> np.ndarray:
        from scigram.images.sketches import THUMBNAIL_SIZE  # lazy: downloads need no OpenCV

        requests = [Measurement((image,)) for image in images]
        results = self.journalled(
            requests,
            self._compute_thumbnails,
            "Making thumbnails",
            "thumbnails",
            namespace="_shrink",
        )
        return np.frombuffer(b"".join(results), np.uint8).reshape(-1, 2, *THUMBNAIL_SIZE)

    def agreements(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        requests = [Measurement(pair, AGREEMENT_VERSION) for pair in pairs]
        results = self.journalled(
            requests, self._compare_pairs, "Looking for copies", "pairs", namespace="_compare"
        )
        return list(map(float, results))

    @cached_property
    def engine(self) -> Any:
        """Return a cached feature extractor for a pair's second image, which is in many pairs."""
        from scigram.images.sketches import extract_features

        return lru_cache(FEATURE_CACHE_SIZE)(lambda sha256: extract_features(self.open(sha256)))

    def _compute_thumbnails(self, requests: dict[str, Measurement]) -> Iterator[dict[str, bytes]]:
        from scigram.images.sketches import build_thumbnails

        def compute_batch(keys: tuple[str, ...]) -> dict[str, bytes]:
            return {key: build_thumbnails(self.open(*requests[key].image)) for key in keys}

        return map_in_threads(compute_batch, batched(requests, THUMBNAIL_BATCH_SIZE, strict=False))

    def _compare_pairs(self, requests: dict[str, Measurement]) -> Iterator[dict[str, bytes]]:
        from scigram.images.alignment import compute_agreement
        from scigram.images.sketches import extract_features

        get_cached_features = self.engine

        def compare_group(keys: list[str]) -> dict[str, bytes]:
            first_features = extract_features(self.open(requests[keys[0]].image[0]))
            return {
                key: b"%r"
                % compute_agreement(first_features, get_cached_features(requests[key].image[1]))
                for key in keys
            }

        groups = groupby(requests, lambda key: requests[key].image[0])
        return map_in_threads(compare_group, (list(keys) for _, keys in groups))

    def execute_work[Request](
        self,
        work: Callable[[dict[str, Request]], Iterable[Mapping[str, bytes]]],
        requests: dict[str, Request],
    ) -> Iterable[Mapping[str, bytes]]:
        return (
            work(requests)
            if len(requests) < MIN_RAY_REQUESTS
            else super().execute_work(work, requests)
        )
