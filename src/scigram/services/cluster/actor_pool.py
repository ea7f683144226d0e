"""A pool of Ray actors for each service. It lasts from the service's first request until its
release, so each worker loads the model once.
"""

import math
import os
import weakref
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from scigram.core.errors import UserError
from scigram.core.files import make_staging_suffix
from scigram.services.cluster.connection import connect_to_cluster
from scigram.services.cluster.options import RayOptions
from scigram.services.cluster.protocol import DistributedService, Shard
from scigram.services.cluster.worker import ResultBatch, Worker, WorkerConfig
from scigram.services.web import CONTACT_VARIABLE
from scigram.storage.mirror import active_mirrors

SHUTDOWN_TIMEOUT = 30  # seconds, to stop a server and delete a scratch directory

_pools: dict[int, ActorPool] = {}  # by the id of their service, the oldest first


class ActorPool:
    """Ray's own ActorPool does not stream results, and does not replace a worker that dies."""

    def __init__(self, ray: Any, service: DistributedService, options: RayOptions) -> None:
        self.ray, self.options = ray, options
        suffix = make_staging_suffix()
        self._marker = NamedTemporaryFile(prefix=".ray.", suffix=suffix, dir=service.data_root)  # noqa: SIM115
        mirror = active_mirrors.get(service.data_root)
        self._config = WorkerConfig.from_service(
            service,
            environment={CONTACT_VARIABLE: os.environ.get(CONTACT_VARIABLE, "")},
            bucket_url=mirror.bucket.url if mirror else None,
            marker_path=Path(self._marker.name),
        )
        self._actor_class = ray.remote(num_cpus=options.cpus, num_gpus=options.gpus)(Worker)
        self._workers: dict[Any, Any] = {}  # by a future that resolves when the worker has started
        for _ in range(options.workers):
            self._start_worker()

    def run_shards(self, pickled_work: bytes, shards: Iterable[Shard]) -> Iterator[ResultBatch]:
        """Send each shard to the next idle worker, and yield its results as they arrive.

        A worker that dies is replaced, and the rest of its shard yields nothing.
        """
        queued_shards = deque(shards)
        streams: dict[Any, Any] = {}  # each busy worker's result stream, to its key in `_workers`
        while queued_shards or streams:
            idle_keys = self._workers.keys() - streams.values() if queued_shards else ()
            (ready,), _ = self.ray.wait([*idle_keys, *streams])
            if ready not in streams:
                worker = self._workers[ready]
                streams[worker.run_shard.remote(pickled_work, queued_shards.popleft())] = ready
                continue
            worker_key = streams.pop(ready)
            batches = self._read_stream(ready, worker_key)
            if batches is not None:
                streams[ready] = worker_key  # in last position, so that no stream is starved
                yield from batches

    def shut_down(self, timeout: float) -> None:
        """Give the workers `timeout` seconds to release their service, and then kill them."""
        ray = self.ray
        if not ray.is_initialized():
            return
        started_keys, _ = ray.wait(list(self._workers), num_returns=len(self._workers), timeout=0)
        futures = [self._workers[key].close.remote() for key in started_keys]
        if futures:
            ray.wait(futures, num_returns=len(futures), timeout=timeout)
        for worker in self._workers.values():
            ray.kill(worker)
        self._marker.close()

    def _start_worker(self) -> None:
        worker = self._actor_class.remote(self._config)
        self._workers[worker.__ray_ready__.remote()] = worker

    def _read_stream(self, stream: Any, worker_key: Any) -> list[ResultBatch] | None:
        """Return the next item of `stream`, or None if it has ended or its worker has died."""
        from ray.exceptions import ObjectLostError, OutOfMemoryError, RayActorError

        try:
            return self.ray.get(next(stream))
        except StopIteration:
            return None
        except (RayActorError, OutOfMemoryError, ObjectLostError) as error:
            if isinstance(error, RayActorError) and error.actor_init_failed:
                raise
            self.ray.kill(self._workers.pop(worker_key))
            self._start_worker()
            return None


def get_or_create_pool(service: DistributedService, options: RayOptions) -> ActorPool:
    if id(service) not in _pools:
        ray = connect_to_cluster(options.address)
        _free_capacity(options, [node["Resources"] for node in ray.nodes() if node["Alive"]])
        _pools[id(service)] = ActorPool(ray, service, options)
        # A tuned model's service is garbage collected without being released.
        weakref.finalize(service, shut_down_pool, id(service))
    return _pools[id(service)]


def shut_down_pool(service_id: int, timeout: float = SHUTDOWN_TIMEOUT) -> None:
    if pool := _pools.pop(service_id, None):
        pool.shut_down(timeout)


def _free_capacity(options: RayOptions, machines: list[dict[str, float]]) -> None:
    """Shut down idle pools until a pool with `options` fits, wherever Ray has placed the rest."""
    slot_count = sum(
        math.floor(min(_convert_to_slots(machine.get("CPU", 0), machine.get("GPU", 0), options)))
        for machine in machines
    )
    if not slot_count:
        raise UserError(
            f"No machine of the Ray cluster has {options.cpus:g} CPUs and {options.gpus:g} GPUs "
            "for a worker. Lower `ray.cpus` or `ray.gpus`, or add a machine."
        )
    while _pools and slot_count - _count_occupied_slots(options) < options.workers:
        shut_down_pool(next(iter(_pools)))


def _count_occupied_slots(options: RayOptions) -> int:
    """Return an upper bound on the workers with `options` that the existing pools displace."""
    slot_count = 0
    for pool in _pools.values():
        slots_per_worker = max(_convert_to_slots(pool.options.cpus, pool.options.gpus, options))
        slot_count += pool.options.workers * math.ceil(slots_per_worker)
    return slot_count


def _convert_to_slots(cpus: float, gpus: float, options: RayOptions) -> list[float]:
    """Return the number of workers with `options` that each required resource suffices for."""
    if options.gpus:
        return [cpus / options.cpus, gpus / options.gpus]
    return [cpus / options.cpus]
