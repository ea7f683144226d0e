"""A service on a Ray worker. It never opens the journal: its results go back to the driver."""

import io
import os
import pickle
import shutil
import time
import traceback
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scigram import __version__
from scigram.core.errors import UserError
from scigram.core.hashing import compute_digest
from scigram.services.cluster.protocol import DistributedService, Shard, Work
from scigram.services.cluster.shards import get_request_images
from scigram.storage.bucket import Bucket, transfer_in_parallel
from scigram.storage.images import IMAGE_STORE_DIRECTORY, get_image_path
from scigram.storage.layout import STATE_DIRECTORY

FLUSH_INTERVAL = 0.5  # seconds


@dataclass
class WorkerConfig:
    service_class: Any
    settings: dict[str, Any]
    fingerprint: str
    environment: dict[str, str]
    bucket_url: str | None  # where the images are; None if `data_root` is a shared directory
    model_prefix: str | None  # the model's directory in the bucket
    marker_path: Path  # a file that the driver has just created under `data_root`

    @classmethod
    def from_service(
        cls,
        service: DistributedService,
        environment: dict[str, str],
        bucket_url: str | None,
        marker_path: Path,
    ) -> WorkerConfig:
        return cls(
            service_class=type(service),
            settings=service.get_worker_settings(),
            fingerprint=_compute_fingerprint(service),
            environment=environment,
            bucket_url=bucket_url,
            model_prefix=getattr(service, "bucket_prefix", None),
            marker_path=marker_path,
        )


@dataclass
class ResultBatch:
    results: Mapping[str, Any] = field(default_factory=dict)
    images: list[bytes] = field(default_factory=list)  # new ones, for the driver's image store
    error: str | None = None


def _compute_fingerprint(service: DistributedService) -> str:
    return compute_digest(__version__, service.identity())


def pickle_work(work: Work, service: DistributedService) -> bytes:
    """Return `work` pickled with a placeholder for `service`, as each worker has its own."""
    from ray import cloudpickle

    class Pickler(cloudpickle.Pickler):
        def persistent_id(self, value: Any) -> str | None:
            return "service" if value is service else None

    buffer = io.BytesIO()
    Pickler(buffer).dump(work)
    return buffer.getvalue()


def _unpickle_work(pickled_work: bytes, service: DistributedService) -> Work:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, _: str) -> DistributedService:
            return service

    return Unpickler(io.BytesIO(pickled_work)).load()


class Worker:
    """The Ray actor. It holds one instance of the service, and so one copy of its model."""

    def __init__(self, config: WorkerConfig) -> None:
        self._config = config

    def run_shard(self, pickled_work: bytes, shard: Shard) -> Iterator[list[ResultBatch]]:
        yield from _buffer_batches(self._compute_batches(pickled_work, shard))

    def close(self) -> None:
        if workspace := vars(self).pop("_workspace", None):
            workspace.close()

    def _compute_batches(self, pickled_work: bytes, shard: Shard) -> Iterator[ResultBatch]:
        try:
            workspace = self._workspace
            _require_request_files(shard)
            yield from workspace.run_work(_unpickle_work(pickled_work, workspace.service), shard)
        except UserError as error:
            yield ResultBatch(error=error.message)
        except Exception:
            yield ResultBatch(error=f"The work failed.\n{traceback.format_exc()}")

    @cached_property
    def _workspace(self) -> SharedWorkspace | ScratchWorkspace:
        config = self._config
        os.environ.update(config.environment)
        workspace: SharedWorkspace | ScratchWorkspace
        if config.bucket_url:
            workspace = ScratchWorkspace(config, Bucket(config.bucket_url))
        else:
            workspace = SharedWorkspace(config)
        if _compute_fingerprint(workspace.service) != config.fingerprint:
            raise UserError(
                f"The identity of {config.service_class.__name__} differs from the driver's. "
                "Install the same packages on every machine, and keep a model's directory on a "
                "shared file system."
            )
        return workspace


class SharedWorkspace:
    """The driver's `data_root`, mounted at the same path."""

    def __init__(self, config: WorkerConfig) -> None:
        self.service = config.service_class.model_construct(**config.settings)
        if not config.marker_path.exists():
            raise UserError(
                f"The driver's {self.service.data_root} is not mounted on this machine. Mount it "
                "at that path on every machine, or put `data_root` on S3."
            )

    def run_work(self, work: Work, shard: Shard) -> Iterator[ResultBatch]:
        return (ResultBatch(results) for results in work(shard) if results)

    def close(self) -> None:
        self.service.release()


class ScratchWorkspace:
    """A temporary `data_root` on the worker. It reads from the bucket, and never writes there."""

    def __init__(self, config: WorkerConfig, bucket: Bucket) -> None:
        self.bucket, self._directory = bucket, TemporaryDirectory(prefix="scigram-")
        self.root = Path(self._directory.name)
        (self.root / STATE_DIRECTORY).mkdir()
        overrides: dict[str, Any] = {"data_root": self.root}
        if prefix := config.model_prefix:
            self._download_files(f"{prefix}/{name}" for name in bucket.list_directory(prefix))
            overrides["model"] = str(self.root / prefix)
        self.service = config.service_class.model_construct(**config.settings | overrides)

    def run_work(self, work: Work, shard: Shard) -> Iterator[ResultBatch]:
        input_images = {
            image for request in shard.values() for image in get_request_images(request)
        }
        self._download_files(get_image_path(Path(), image).as_posix() for image in input_images)
        for results in work(shard):
            stored_paths = self.root.glob(f"{IMAGE_STORE_DIRECTORY}/*/[!.]*")
            new_paths = [path for path in stored_paths if path.name not in input_images]
            if results or new_paths:
                yield ResultBatch(results, [path.read_bytes() for path in new_paths])
            for path in new_paths:
                path.unlink()
        shutil.rmtree(self.root / IMAGE_STORE_DIRECTORY, ignore_errors=True)

    def close(self) -> None:
        self.service.release()
        self._directory.cleanup()

    def _download_files(self, names: Iterable[str]) -> None:
        list(
            transfer_in_parallel(
                lambda name: self.bucket.download_file(name, self.root / name), names
            )
        )


def _buffer_batches(batches: Iterable[ResultBatch]) -> Iterator[list[ResultBatch]]:
    """Yield `batches` in lists, at most one every FLUSH_INTERVAL, to limit Ray's message rate."""
    buffered, flush_time = [], 0.0
    for batch in batches:
        buffered.append(batch)
        if time.monotonic() >= flush_time:
            yield buffered
            buffered, flush_time = [], time.monotonic() + FLUSH_INTERVAL
    yield buffered


def _require_request_files(shard: Shard) -> None:
    """Raise UserError for a missing file, which would otherwise be journalled as unreadable."""
    for request in shard.values():
        path = getattr(request, "path", None)
        if path and not Path(path).exists():
            raise UserError(f"{path} does not exist on this machine. Mount it on every machine.")
