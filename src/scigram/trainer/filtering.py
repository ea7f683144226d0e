"""Count each record's tokens before the first step, and exclude those that cannot be trained on."""

import json
import logging
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from scigram.core.errors import UserError
from scigram.core.files import write_atomically
from scigram.core.hashing import compute_digest
from scigram.core.progress import create_progress_bar
from scigram.trainer.batches import Row, group_indexes_by_image
from scigram.trainer.distributed import DistributedContext
from scigram.trainer.examples import Examples
from scigram.trainer.job import LENGTHS_FILE, Job
from scigram.trainer.unpacked_examples import UnpackedExamples

logger = logging.getLogger(__name__)


def filter_records(
    job: Job, examples: Examples | UnpackedExamples, distributed: DistributedContext
) -> tuple[list[Row], list[dict[str, Any]]]:
    """Return the rows to train on and the excluded ones. Truncation would cut a response."""
    context_length = examples.model.config.get_text_config().max_position_embeddings
    max_tokens = min(context_length, job.settings.max_tokens or context_length)
    rows, excluded_rows = [], []
    lengths = _load_or_compute_lengths(job, examples, distributed)
    for index, (token_count, supervised_count) in enumerate(lengths):
        record = job.records[index]
        if supervised_count and token_count <= max_tokens:
            rows.append(Row(record, token_count, supervised_count))
        else:
            reason = "too_long" if supervised_count else "no_reply"
            details = {"row": index, "reason": reason, "tokens": token_count, "image": record.image}
            excluded_rows.append({**details, "prompt_ends": record.prompt[-200:]})
    if excluded_rows:
        too_long_count = sum(row["reason"] == "too_long" for row in excluded_rows)
        empty_count = len(excluded_rows) - too_long_count
        counts = f"{too_long_count:,} have over {max_tokens:,} tokens, {empty_count:,} no response"
        if not rows:
            raise UserError(
                f"No instruction can be trained on: {counts}. Shorten the prompts, give images "
                "fewer tiles (`image_options`), or raise `max_tokens` or the student's context."
            )
        if distributed.is_main_process:
            logger.warning("Training %s: excluding instructions (%s)", job.stage, counts)
    return rows, excluded_rows


def _load_or_compute_lengths(
    job: Job, examples: Examples | UnpackedExamples, distributed: DistributedContext
) -> list[tuple[int, int]]:
    """Return each record's token counts. They are saved, so that resuming reads no image again."""
    saved = job.workspace / LENGTHS_FILE
    saved_lengths = _read_lengths(saved)
    if all(distributed.gather_items([bool(saved_lengths)])):
        return saved_lengths
    all_groups = group_indexes_by_image([record.image for record in job.records])
    groups = all_groups[distributed.rank :: distributed.world_size]
    measured: list[tuple[int, Any]] = []
    iterator: Iterable[list[int]] = groups
    if distributed.is_main_process:
        iterator = create_progress_bar(f"Preparing {job.stage}", "inputs", groups)
    for group in iterator:
        measured += zip(group, examples.count_tokens([job.records[i] for i in group]), strict=True)
    lengths = [tuple(length) for _, length in sorted(distributed.gather_items(measured))]
    if distributed.is_main_process:
        with write_atomically(saved) as staging_path:
            staging_path.write_text(
                json.dumps({"lengths": lengths, "sha256": compute_digest(lengths)})
            )
    return lengths


def _read_lengths(path: Path) -> list[tuple[int, int]]:
    """Return the saved lengths, or an empty list if `path` is missing or has no valid checksum."""
    with suppress(FileNotFoundError, ValueError, LookupError, TypeError):
        saved = json.loads(path.read_bytes())
        if saved["sha256"] == compute_digest(saved["lengths"]):
            return saved["lengths"]
    return []
