"""The time, requests and tokens that each node has used, accumulated across runs."""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
from kedro.pipeline.node import Node

from scigram.core.errors import UserError
from scigram.core.hashing import compute_digest
from scigram.runs.stages import get_stage
from scigram.services.meter import Batch, Meter, RequestBatch, Work

USAGE_FILE = "08_reporting/usage.jsonl"
FORMAT_VERSION = 1
FLUSH_INTERVAL_SECONDS = 10  # a killed run loses at most this much of its record
LABELS = ["run", "trial", "stage", "node", "task", "unit", "service"]
AMOUNTS = {
    "seconds": "float64",
    **dict.fromkeys(["requests", "journalled", "tokens", "prompt_tokens", "reply_tokens"], "int64"),
    "finished": "int64",
}
Labels = tuple[str, str, str]  # a task, its unit and service
NODE_LABELS = ("", "", "")  # of a node's own code, outside services


def read_usage(data_root: Path | str, by: Sequence[str] = ("stage", "node")) -> pd.DataFrame:
    """Return the sums over all runs and pilot runs, in order of first use, grouped `by` any LABELS.

    `requests` counts uncached requests, `journalled` those that the journal answered, and
    `finished` the times that a node completed.
    """
    rows = pd.DataFrame(_read_rows(Path(data_root) / USAGE_FILE), columns=[*LABELS, *AMOUNTS])
    rows = rows.fillna(dict.fromkeys(AMOUNTS, 0)).astype(AMOUNTS)
    rows["tokens"] = rows["prompt_tokens"] + rows["reply_tokens"]
    return rows.groupby(list(by), sort=False, as_index=False)[list(AMOUNTS)].sum()


def _read_rows(file: Path) -> Iterator[dict[str, Any]]:
    for line in file.read_bytes().splitlines() if file.exists() else ():
        with suppress(ValueError):  # blank, or truncated by a kill
            row = json.loads(line)
            if row["format_version"] > FORMAT_VERSION:
                raise UserError(f"{file} was written by a newer scigram. Upgrade scigram.")
            yield row


def build_labels(batch: RequestBatch) -> Labels:
    """Return the labels of `batch`. The service is a digest, as its settings may hold a secret."""
    return batch.task, batch.unit, compute_digest(batch.service.identity())[:12]


class UsageMeter(Meter):
    """Counts one node's usage from now on, and periodically appends it to the usage file."""

    def __init__(self, data_root: Path, node: Node, run: str, is_pilot: bool = False) -> None:
        self._file = data_root / USAGE_FILE
        self._labels = (run, is_pilot, get_stage(node), node.short_name)
        self._pending: dict[Labels, Counter[str]] = defaultdict(Counter)
        self.service_seconds = 0.0
        self.totals = Counter[str]()
        self._last_count_time = self._last_flush_time = time.monotonic()

    def admit_requests(self, batch: RequestBatch) -> None:
        self.add_amounts(NODE_LABELS)
        if batch.journalled:
            self.add_amounts(build_labels(batch), journalled=batch.journalled)

    def run_requests(self, batch: RequestBatch, work: Work) -> Iterator[Batch]:
        return self.count_results(batch, build_labels(batch), work(batch.missing))

    def record_training_tokens(self, tokens: int) -> None:
        self.add_amounts(NODE_LABELS, prompt_tokens=tokens)

    def count_results(
        self, batch: RequestBatch, labels: Labels, output: Iterable[Batch]
    ) -> Iterator[Batch]:
        """Yield each batch of results in `output`, after adding its requests and tokens."""
        for results in output:
            prompt_tokens, response_tokens = batch.service.count_used_tokens(results.values())
            self.add_amounts(
                labels,
                requests=len(results),
                prompt_tokens=prompt_tokens,
                reply_tokens=response_tokens,
            )
            yield results

    def add_amounts(self, labels: Labels, **amounts: int) -> None:
        """Add `amounts`, and the time since the last call, to the counts under `labels`."""
        now = time.monotonic()
        increments: dict[str, Any] = {**amounts, "seconds": now - self._last_count_time}
        self._pending[labels].update(increments)
        self.totals.update(amounts)
        self.service_seconds += increments["seconds"] if labels != NODE_LABELS else 0
        self._last_count_time = now
        if now - self._last_flush_time >= FLUSH_INTERVAL_SECONDS:
            self._flush_rows()

    def close(self, finished: bool) -> None:
        self.add_amounts(NODE_LABELS, finished=finished)
        self._flush_rows()

    def _flush_rows(self) -> None:
        rows = [
            {"format_version": FORMAT_VERSION}
            | dict(zip(LABELS, (*self._labels, *labels), strict=True))
            | {name: round(amount, 4) for name, amount in amounts.items() if amount}
            for labels, amounts in self._pending.items()
        ]
        self._file.parent.mkdir(parents=True, exist_ok=True)
        with self._file.open("a", encoding="utf-8") as file:
            # The line break comes first, so that no row joins one that a kill truncated.
            file.writelines(f"\n{json.dumps(row)}" for row in rows)
        self._pending.clear()
        self._last_flush_time = time.monotonic()
