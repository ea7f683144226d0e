"""The base class of services: typed settings, an identity, journalling and release."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field

from scigram.core.hashing import compute_digest
from scigram.core.memory import release_freed_memory
from scigram.core.source_code import compute_code_digest
from scigram.services.circuit_breaker import CircuitBreaker
from scigram.services.cluster.actor_pool import shut_down_pool
from scigram.services.cluster.execution import distribute_work
from scigram.services.cluster.options import RayOptions
from scigram.services.meter import RequestBatch, compute_missing_results
from scigram.storage.identities import resolve_digest
from scigram.storage.journal import JOURNAL_FILE, Journal


class Service(BaseModel):
    """A lazy handle whose fields are its catalog entry.

    `exclude=True` marks the fields that cannot change a result. Expensive resources belong in the
    cached property `engine`.
    """

    model_config = ConfigDict(extra="forbid")

    is_distributable: ClassVar[bool] = True  # False if Ray workers would be harmful or useless
    code_digest: ClassVar[str | None] = None  # of a subclass that is defined outside scigram

    data_root: Path = Field(exclude=True)
    ray: RayOptions | None = Field(default=None, exclude=True)  # null runs in this process

    @classmethod
    def __pydantic_init_subclass__(cls, **arguments: Any) -> None:
        # At import, as the file may be edited while this process still runs the earlier code.
        cls.code_digest = compute_code_digest(cls)

    def identity(self) -> dict[str, Any]:
        """Return everything that can change a result. Raise UserError if it is unavailable."""
        return {"service": type(self).__name__, **self.model_dump(mode="json")}

    def get_content_identity(self) -> dict[str, Any]:
        """Return `identity` with a user's code added, and local files named by their content."""
        return self.identity() | ({"code": self.code_digest} if self.code_digest else {})

    def check_available(self) -> None:
        """Raise UserError if the service cannot run. Called only if a node will need it."""

    def get_large_model_id(self) -> str | None:
        """Return the id of a model that needs all the memory, or None.

        Services that share one model return the same id.
        """
        return None

    @cached_property
    def engine(self) -> Any:
        raise NotImplementedError

    def release(self) -> None:
        shut_down_pool(id(self))
        if self.__dict__.pop("engine", None) is not None:
            release_freed_memory()

    def journalled[Request](
        self,
        requests: Sequence[Request],
        work: Callable[[dict[str, Request]], Iterable[Mapping[str, bytes]]],
        task: str,
        unit: str = "requests",
        *,
        namespace: str | None = None,
    ) -> list[bytes]:
        """Return the result of each request, computing only those that are not in the journal.

        `work` takes the missing requests by key and yields results by key, a batch at a time.
        `namespace` is part of the key, so two methods of a service never share results. It is a
        stored value: changing it repeats every request. The default is the name of `work`.
        """
        namespace = namespace or work.__name__
        scope = resolve_digest(
            self.data_root,
            compute_digest(self.identity(), namespace),
            compute_digest(self.get_content_identity(), namespace),
        )
        keys = [compute_digest(scope, request) for request in requests]
        with closing(Journal(self.data_root / JOURNAL_FILE)) as journal:
            stored = journal.read_results(keys)
            results = {key: result for key, result in stored.items() if self.is_reusable(result)}
            requests_by_key = dict(zip(keys, requests, strict=True))
            request_batch = RequestBatch(self, task, unit, requests_by_key, results)
            for batch in compute_missing_results(request_batch, partial(self.execute_work, work)):
                journal.write_results(batch)
                results.update(batch)
        return [results[key] for key in keys]

    def is_reusable(self, result: bytes) -> bool:
        """Return False for a journalled `result` whose request must be repeated."""
        return True

    def get_circuit_breaker(self) -> CircuitBreaker | None:
        """Return a circuit breaker if this service can report failures as results."""
        return None

    def count_used_tokens(self, results: Iterable[bytes]) -> tuple[int, int]:
        """Return the numbers of prompt tokens and response tokens that `results` cost."""
        return 0, 0

    def execute_work[Request](
        self,
        work: Callable[[dict[str, Request]], Iterable[Mapping[str, bytes]]],
        requests: dict[str, Request],
    ) -> Iterable[Mapping[str, bytes]]:
        """Return the batches of `work(requests)`, computed in this process or on Ray's workers."""
        if self.ray is None or not self.is_distributable:
            return work(requests)
        return distribute_work(self, work, requests)

    def get_worker_settings(self) -> dict[str, Any]:
        """Return the fields from which a Ray worker constructs its instance of the service."""
        return {name: getattr(self, name) for name in type(self).model_fields}
