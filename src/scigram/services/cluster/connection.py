"""The connection to a running Ray cluster."""

import logging
import os
from typing import Any

from scigram.core.errors import UserError


def connect_to_cluster(address: str) -> Any:
    """Return the `ray` module, after connecting it to the cluster at `address` if necessary."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ImportError as error:
        raise UserError("`ray` needs the ray extra. Run `pip install -e '.[ray]'`.") from error
    if not ray.is_initialized():
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
            raise UserError(
                f"Cannot join a Ray cluster at `{address}`. Start one with `ray start`, "
                f"or fix `ray.address`. Ray's error: {error}"
            ) from error
    return ray
