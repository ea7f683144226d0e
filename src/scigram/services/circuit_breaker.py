"""Stops the run when a service responds to every request, but only with failures."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass

from scigram.core.errors import UserError
from scigram.storage.journal import Batch


@dataclass(frozen=True)
class CircuitBreaker:
    describe_failure: Callable[[bytes], str | None]  # returns None for a valid result
    advice: str
    min_failures: int = 1  # fewer requests may all fail by chance
    max_failures: float = math.inf  # after this many, the remaining requests are abandoned

    def monitor_batches(
        self, make_batches: Callable[[], Iterable[Batch]], journalled: Batch, task: str, unit: str
    ) -> Iterator[Batch]:
        """Yield the batches, withholding failures until one result is valid, new or in
        `journalled`.

        An outage therefore never reaches the journal, and its requests are repeated in the next
        run.
        """
        has_valid_result = not all(map(self.describe_failure, journalled.values()))
        withheld: dict[str, bytes] = {}
        # Closed explicitly, or its threads would run for as long as the exception is referenced.
        with closing(batch for batch in make_batches()) as batches:
            for batch in batches:
                withheld.update(batch)
                has_valid_result = has_valid_result or not all(
                    map(self.describe_failure, batch.values())
                )
                if has_valid_result:
                    yield withheld
                    withheld = {}
                elif len(withheld) >= self.max_failures:
                    break
        if len(withheld) >= self.min_failures:
            raise self._build_error(withheld, task, unit)
        if withheld:
            yield withheld

    def _build_error(self, failed: Batch, task: str, unit: str) -> UserError:
        reasons = Counter(map(self.describe_failure, failed.values())).most_common(3)
        causes = ", ".join(f"{count:,} {reason}" for reason, count in reasons)
        size = f"{len(failed):,}"
        return UserError(f"{task}: {size} of {size} {unit} failed ({causes}). {self.advice}")
