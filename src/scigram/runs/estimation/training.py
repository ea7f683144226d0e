"""Training in a pilot run: a few real steps of each stage, in a scratch directory."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scigram.core.disk import measure_disk_usage
from scigram.core.hashing import compute_digest
from scigram.runs.estimation.estimates import CostEstimate
from scigram.storage.images import IMAGE_STORE_DIRECTORY

PILOT_STEP_COUNT = 3


class PilotTrainer:
    """A proxy for a trainer, which estimates the full cost of each stage from a few steps."""

    def __init__(self, trainer: Any, scratch_directory: Path, size_factor: float) -> None:
        self.trainer, self.scratch_directory = trainer, scratch_directory
        self.size_factor = size_factor
        self.costs: list[CostEstimate] = []
        self._results: dict[str, tuple[str, list[dict[str, float]]]] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self.trainer, name)

    def train(
        self,
        student: Mapping[str, Any],
        after: str | None,
        stage: str,
        records: Sequence[Mapping[str, Any]],
        settings: Mapping[str, Any],
    ) -> tuple[str, list[dict[str, float]]]:
        job = (student, after, stage, records, settings)
        if self.trainer.is_trained(*job):
            return self.trainer.train(*job)
        key = compute_digest(job)
        if key not in self._results:  # ablations share their first stages
            self._results[key] = self._train_on_sample(*job)
        return self._results[key]

    def _train_on_sample(
        self, student: Any, after: str | None, stage: str, records: Any, settings: Any
    ) -> tuple[str, list[dict[str, float]]]:
        task, instruction_count = f"Training {stage}", len(records) * settings["epochs"]
        if settings.get("max_steps"):
            max_count = settings["max_steps"] * settings["batch_size"]
            instruction_count = min(instruction_count, max_count)
        estimate = CostEstimate(task, "instructions", instruction_count)
        if not self.size_factor:
            self.costs.append(replace(estimate, prompt_tokens=np.nan, disk=np.nan, seconds=np.nan))
            raise TaskSkippedError(task)
        distinct_records = list({compute_digest(record): record for record in records}.values())
        step_count = max(round(self.size_factor * PILOT_STEP_COUNT), 1)
        sample = distinct_records[: step_count * settings["batch_size"]]
        trainer, start_time = self._create_scratch_trainer(), time.monotonic()
        initial_model = after and str(self.trainer.data_root / after)
        if "folder" in student:
            student = {**student, "folder": str(self.trainer.data_root / student["folder"])}
        model, log = trainer.train(student, initial_model, stage, sample, {**settings, "epochs": 1})
        cost, scale = trainer.read_cost(model), instruction_count / len(sample)
        seconds = time.monotonic() - start_time + cost["seconds"] * (scale - 1)
        # Records are prepared once for all epochs.
        seconds += cost["preparing_seconds"] * (len(records) / len(sample) - 1)
        model_directory = self.scratch_directory / model
        tokens, disk_bytes = cost["tokens"] * scale, measure_disk_usage(model_directory)
        self.costs.append(replace(estimate, prompt_tokens=tokens, disk=disk_bytes, seconds=seconds))
        return str(model_directory), log

    def _create_scratch_trainer(self) -> Any:
        store = self.scratch_directory / IMAGE_STORE_DIRECTORY
        if not store.is_symlink():
            store.parent.mkdir(exist_ok=True)
            store.symlink_to(self.trainer.data_root / IMAGE_STORE_DIRECTORY)
        return self.trainer.model_copy(update={"data_root": self.scratch_directory})


class TaskSkippedError(Exception):
    """The pilot run's size does not allow a task, so the nodes downstream have no inputs."""


def repeat_rows_by_weight(table: pd.DataFrame, weights: pd.Series) -> pd.DataFrame:
    """Return each row repeated `weights` times, so that a node's own filters give true counts."""
    counts = np.diff(weights.cumsum().round().astype(int), prepend=0)
    return table.iloc[np.repeat(np.arange(len(table)), counts)].reset_index(drop=True)
