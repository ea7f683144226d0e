"""The base class of the services that produce scene graphs, on all cores."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import batched
from pathlib import Path
from typing import Any, ClassVar

from pydantic import TypeAdapter

from scigram.core.errors import UserError
from scigram.core.import_graph import ImportGraph
from scigram.core.processes import BATCH_SIZE, map_in_processes
from scigram.core.tables import CHUNK_ROW_COUNT
from scigram.core.threads import count_cores
from scigram.protocols.scenes import Scene
from scigram.services.base import Service
from scigram.storage.images import is_stored

SCENES_ADAPTER = TypeAdapter(list[Scene])
MAX_ERROR_LENGTH = 200

type SceneBuilder = Callable[[Path, Any], list[Scene]]  # takes `data_root` and a request


class SceneService(Service):
    """Journals the scenes of each request, under a digest of the code that produces them."""

    failure_reason: ClassVar[str]  # `rejected`, after an unexpected exception or a crash
    min_pool_requests: ClassVar[int]  # fewer requests finish before worker processes have started

    def identity(self) -> dict[str, Any]:
        return {**super().identity(), "revision": self.get_revision()}

    def get_revision(self) -> str:
        """Return a digest of the code that determines the results."""
        raise NotImplementedError

    def is_reusable(self, result: bytes) -> bool:
        """Return False if an image was pruned, or after an error, which may be transient."""
        return all(
            not scene.error and (not scene.sha256 or is_stored(self.data_root, scene.sha256))
            for scene in SCENES_ADAPTER.validate_json(result)
        )

    def generate_scenes(
        self, builder: SceneBuilder, requests: Iterable[Any], task: str, unit: str
    ) -> Iterator[list[Scene]]:
        """Yield the scenes of each of `requests`, with one chunk of results in memory at a time."""
        work = partial(self._compute_scenes, builder)
        for chunk in batched(requests, CHUNK_ROW_COUNT, strict=False):
            results = self.journalled(chunk, work, task, unit, namespace="scenes")
            yield from map(SCENES_ADAPTER.validate_json, results)

    def _compute_scenes(
        self, builder: SceneBuilder, requests: dict[str, Any]
    ) -> Iterator[dict[str, bytes]]:
        build_scenes = partial(builder, self.data_root.absolute())
        if len(requests) >= self.min_pool_requests and count_cores() > 1:
            crash = [Scene(rejected=self.failure_reason, error="The worker process crashed")]
            results = map_in_processes(build_scenes, requests.values(), crash)
        else:
            results = map(build_scenes, requests.values())
        for batch in batched(zip(requests, results, strict=True), BATCH_SIZE, strict=False):
            yield {key: SCENES_ADAPTER.dump_json(scenes) for key, scenes in batch}


@cache
def compute_module_digest(module: str) -> str:
    """Return a digest of `module`, of the scigram modules that it imports, and of their data."""
    return ImportGraph({"scigram"}).compute_digest(module)


def build_failed_scene(reason: str, error: BaseException) -> Scene:
    """Return the rejected scene for `error`. Raise `error` if it must stop the run."""
    is_rust_panic = type(error).__name__ == "PanicException"  # a BaseException of PyO3
    if isinstance(error, UserError) or not (isinstance(error, Exception) or is_rust_panic):
        raise error
    message = " ".join(f"{type(error).__name__}: {error}".split())
    return Scene(rejected=reason, error=message[:MAX_ERROR_LENGTH])
