"""What distributed execution requires of a service, which `Service` implements."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Protocol

from scigram.services.cluster.options import RayOptions

Shard = dict[str, Any]  # requests by journal key
Work = Callable[[Shard], Iterable[Mapping[str, Any]]]


class DistributedService(Protocol):
    data_root: Path
    ray: RayOptions | None

    def identity(self) -> dict[str, Any]: ...

    def get_worker_settings(self) -> dict[str, Any]: ...

    def release(self) -> None: ...
