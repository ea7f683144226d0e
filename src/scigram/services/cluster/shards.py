"""Partitioning of requests into shards, each of which goes to one worker."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Any

from scigram.protocols.models import normalize_images
from scigram.services.cluster.options import RayOptions
from scigram.services.cluster.protocol import Shard

SHA256_PATTERN = re.compile("[0-9a-f]{64}")


def get_request_images(request: Any) -> tuple[str, ...]:
    """Return the SHA-256s of the images of `request`, which is one or has an `image` field."""
    if isinstance(request, str):
        return (request,) if SHA256_PATTERN.fullmatch(request) else ()
    return normalize_images(getattr(request, "image", None))


def partition_by_image(requests: Mapping[str, Any], options: RayOptions) -> list[Shard]:
    """Return shards that keep together the requests of one image, and the samples of one prompt."""
    groups: dict[Hashable, Shard] = defaultdict(dict)
    for key, request in requests.items():
        prompt = getattr(request, "prompt", key)
        groups[get_request_images(request)[:1] or prompt][key] = request
    shard_size = min(options.batch, math.ceil(len(requests) / options.workers))
    shards: list[Shard] = []
    for group in groups.values():
        if not shards or len(shards[-1]) >= shard_size:
            shards.append({})
        shards[-1] |= group
    return shards
