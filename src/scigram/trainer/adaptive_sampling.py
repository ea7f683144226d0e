"""Plan training in rounds, drawing more from the tasks that are weak and improving.

A round depends only on the seed and on the validations before it, so a resumed stage repeats it.
"""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import TypedDict

from scigram.core.hashing import compute_digest
from scigram.core.options import AdaptiveSampling, StageSettings
from scigram.trainer.batches import Row, group_rows

NO_TASK = "other"
MAX_VALIDATION_FRACTION = 0.1
# A task's score is often flat before it rises, so no task is starved.
MIN_WEIGHT = 0.35
FULL_PROGRESS = 0.05  # the gain in score between two validations that doubles a weight


class Validation(TypedDict):
    step: int
    scores: dict[str, float]  # by task: the mean probability of the correct response


class AdaptiveSampler:
    def __init__(
        self, rows: Sequence[Row], settings: StageSettings, options: AdaptiveSampling
    ) -> None:
        self.settings, self.options = settings, options
        self.validation_rows, self._groups = _split_validation(rows, options.validation_images)
        row_count = sum(map(len, self._groups)) * settings.epochs
        self.step_count = min(
            math.ceil(row_count / settings.batch_size), settings.max_steps or row_count
        )
        self._unused_groups: list[list[Row]] = []
        self._random = random.Random(settings.seed)

    def plan_round(self, validations: Sequence[Validation]) -> list[list[Row]]:
        """Return the batches that follow the last of `validations`. Call it once per round."""
        step_count = min(self.options.interval, self.step_count - validations[-1]["step"])
        groups = self._draw_groups(compute_task_weights(validations))
        return [self._fill_batch(groups) for _ in range(step_count)]

    def has_converged(self, validations: Sequence[Validation]) -> bool:
        stale_count = len(validations) - 1 - find_best_index(validations)
        return stale_count >= self.options.max_stale_validations

    def _fill_batch(self, groups: Iterator[list[Row]]) -> list[Row]:
        """Return whole groups of about `batch_size` rows, so that no image is encoded twice."""
        batch = next(groups)
        group_count = 1
        while len(batch) * (1 + 0.5 / group_count) < self.settings.batch_size:
            batch, group_count = batch + next(groups), group_count + 1
        return batch

    def _draw_groups(self, weights: Mapping[str, float]) -> Iterator[list[Row]]:
        """Yield groups by weight, none twice before all were drawn, each thinned by weight."""

        def get_weight(row: Row) -> float:
            return weights.get(get_task(row), 1.0)

        def draw_priority(group: list[Row]) -> float:
            return self._random.random() ** (1 / fmean(map(get_weight, group)))

        self._unused_groups.sort(key=draw_priority)
        while True:
            if not self._unused_groups:
                self._unused_groups = sorted(self._groups, key=draw_priority)
            group = self._unused_groups.pop()
            # By prompt, so that both questions of a counterfactual pair are drawn or neither.
            draws = {row.record.prompt: self._random.random() for row in group}
            yield [row for row in group if draws[row.record.prompt] < get_weight(row)] or group


def get_task(row: Row) -> str:
    return row.record.task or NO_TASK


def compute_task_weights(validations: Sequence[Validation]) -> dict[str, float]:
    """Return each task's weight. Below 1, it is also the fraction of the task's rows to keep."""
    scores, previous = validations[-1]["scores"], validations[-2:][0]["scores"]
    weights = {}
    for task, score in scores.items():
        progress = min(max(score - previous[task], 0) / FULL_PROGRESS, 1)
        weights[task] = max(min(3 * (1 - score), 1) * (1 + progress), MIN_WEIGHT)
    return weights


def find_best_index(validations: Sequence[Validation]) -> int:
    """Return the index of the first validation with the highest mean score."""
    means = [fmean(validation["scores"].values()) for validation in validations]
    return means.index(max(means))


def _split_validation(rows: Sequence[Row], image_count: int) -> tuple[list[Row], list[list[Row]]]:
    """Return the validation rows, and the other groups. The split does not depend on the seed."""
    groups = sorted(
        group_rows(rows), key=lambda group: compute_digest(group[0].record.model_dump())
    )
    max_group_count = int(MAX_VALIDATION_FRACTION * len(groups))
    validation_rows: list[Row] = []
    for _ in range(max_group_count):
        if len({row.record.image or row.record.prompt for row in validation_rows}) >= image_count:
            break
        validation_rows += groups.pop()
    return validation_rows, groups
