"""The driver's side of distributed execution."""

import logging
from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from threading import RLock
from typing import Any

from scigram.core.errors import UserError
from scigram.services.cluster.actor_pool import get_or_create_pool, shut_down_pool
from scigram.services.cluster.options import RayOptions
from scigram.services.cluster.protocol import DistributedService, Shard, Work
from scigram.services.cluster.shards import partition_by_image
from scigram.services.cluster.worker import ResultBatch, pickle_work
from scigram.storage.images import write_image
from scigram.storage.mirror import active_mirrors

logger = logging.getLogger(__name__)

MAX_EMPTY_PASSES = 2  # consecutive passes without a result

_cluster_lock = RLock()  # under a ThreadRunner, a service must not shut down another's busy pool


def distribute_work(
    service: DistributedService,
    work: Work,
    requests: Shard,
    partition: Callable[[Shard, RayOptions], list[Shard]] = partition_by_image,
) -> Generator[Mapping[str, Any]]:
    """Yield the results of `work(requests)` from Ray's workers, in any order.

    The unfinished requests of a worker that dies go into another pass. A retry by Ray would
    repeat the whole shard, including the results that the driver has already received.
    """
    assert service.ray
    remaining, empty_pass_count = dict(requests), 0
    while remaining:
        previous_count = len(remaining)
        shards = partition(remaining, service.ray)
        with _cluster_lock, closing(_run_pass(service, work, shards)) as batches:
            for batch in batches:
                if batch.error:
                    raise UserError(f"On a Ray worker: {batch.error}")
                for image in batch.images:
                    write_image(service.data_root, image)
                yield batch.results
                for key in batch.results:
                    remaining.pop(key, None)
        empty_pass_count = empty_pass_count + 1 if len(remaining) == previous_count else 0
        if empty_pass_count == MAX_EMPTY_PASSES:
            raise UserError(
                f"Ray's workers keep dying, with {len(remaining):,} requests left. They may lack "
                "memory: lower `ray.workers`, or see Ray's logs. The same command resumes."
            )
        if remaining:
            logger.warning("A Ray worker has died. Retrying its %d requests", len(remaining))


def _run_pass(
    service: DistributedService, work: Work, shards: list[Shard]
) -> Generator[ResultBatch]:
    assert service.ray
    pool = get_or_create_pool(service, service.ray)
    if mirror := active_mirrors.get(service.data_root):
        mirror.push_changes()  # the workers read their images from the bucket
    try:
        yield from pool.run_shards(pickle_work(work, service), shards)
    except BaseException as error:
        shut_down_pool(id(service), timeout=1)  # otherwise the workers would finish their shards
        if isinstance(error, pool.ray.exceptions.RayError):
            raise UserError(
                f"Ray cannot run the workers. Is scigram installed on every machine?\n{error}"
            ) from error
        raise
