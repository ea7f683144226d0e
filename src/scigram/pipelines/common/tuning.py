"""Train a sequence of stages on a table of instructions."""

import logging
from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import Any

import pandas as pd

from scigram.core.errors import UserError
from scigram.core.options import StageSettings, TrainingOptions
from scigram.core.tables import list_records
from scigram.protocols.models import Images, Student, Trainer

logger = logging.getLogger(__name__)

EXCLUSION_REASONS = {"too_long": "they do not fit the context", "no_reply": "their reply is empty"}


def train_stages(
    instructions: pd.DataFrame,
    student: Student,
    trainer: Trainer,
    options: TrainingOptions,
    stages: Sequence[str] | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the tuned models and the step log. Each stage starts from the previous one's model."""
    models, steps, directory = [], [], None
    stages = stages or options.stages
    for stage in stages:
        settings = options.get_settings(stage)
        data = _select_training_records(instructions, settings.subsets or [stage])
        data = _sample_step_budget(data, settings)
        if not data:
            logger.info("Training %s: skipped, as that subset has no instructions", stage)
            continue
        directory, log = trainer.train(
            student.weights(), directory, stage, data, settings.model_dump()
        )
        counts = _report_counts(stage, directory, len(data), trainer.left_out(directory))
        models.append({"stage": stage, "folder": directory, **counts})
        steps += [{"stage": stage, **step} for step in log]
    if not models:
        raise UserError(
            f"There are no training instructions for {', '.join(stages)}. "
            "Add a subset that has some to `training.stages`."
        )
    return pd.DataFrame(models), pd.DataFrame(steps)


def _select_training_records(
    instructions: pd.DataFrame, subsets: list[str]
) -> list[dict[str, Any]]:
    rows = instructions[instructions["subset"].isin(subsets) & (instructions["split"] == "train")]
    columns = ["prompt", "reply", "image", *rows.columns.intersection(["task", "group"])]
    return [
        {**row, "image": _normalize_images(row["image"])} for row in list_records(rows[columns])
    ]


def _sample_step_budget(
    records: list[dict[str, Any]], settings: StageSettings
) -> list[dict[str, Any]]:
    """Return as many whole groups as `max_steps` can use, so that no other image is prepared."""
    if not settings.max_steps or settings.adaptive_sampling:
        return records
    keys = [row.get("group") or row["image"] or index for index, row in enumerate(records)]
    group_sizes = list(Counter(keys).items())
    Random(settings.seed).shuffle(group_sizes)
    selected_keys, remaining_count = set(), settings.max_steps * settings.batch_size
    for key, size in group_sizes:
        if remaining_count > 0:
            selected_keys.add(key)
            remaining_count -= size
    return [row for row, key in zip(records, keys, strict=True) if key in selected_keys]


def _normalize_images(cell: Any) -> Images:
    """Return `cell` (null, a SHA-256 or a list) as None, one SHA-256, or a tuple of several."""
    if cell is None or isinstance(cell, str):
        return cell
    images = tuple(cell)
    return images[0] if len(images) == 1 else images or None


def _report_counts(
    stage: str, directory: str, total_count: int, excluded_rows: list[dict[str, Any]]
) -> dict[str, int]:
    counts = Counter(row["reason"] for row in excluded_rows)
    for reason, count in counts.items():
        logger.warning(
            "Training %s: %d of %d instructions were left out, as %s. See %s/left_out.json",
            *(stage, count, total_count, EXCLUSION_REASONS[reason], directory),
        )
    return {
        "instructions": total_count - len(excluded_rows),
        **{name: counts[name] for name in EXCLUSION_REASONS},
    }
