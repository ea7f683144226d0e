"""Assign records to training steps, and each step's records to processes."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from scigram.core.options import StageSettings
from scigram.protocols.models import Images
from scigram.trainer.job import Record

# Lengths are sorted within windows of this many steps, so that batches differ between epochs.
WINDOW_STEPS = 50


class Row(NamedTuple):
    record: Record
    tokens: int
    supervised: int


def plan_batches(rows: Sequence[Row], settings: StageSettings) -> list[list[Row]]:
    """Return the rows of each step. The rows of a group are adjacent, to share their images."""
    groups, generator, batches = group_rows(rows), random.Random(settings.seed), []
    for _ in range(settings.epochs):
        generator.shuffle(groups)
        if settings.grouped_batches:
            epoch = _batch_by_modality_and_length(groups, settings.batch_size)
            generator.shuffle(epoch)
        else:
            epoch = _split_list([row for group in groups for row in group], settings.batch_size)
        batches += epoch
    return batches[: settings.max_steps]


def group_rows(rows: Sequence[Row]) -> list[list[Row]]:
    """Return `rows` by `group`, or else by image. An image's rows are adjacent in its group."""
    image_groups = _group_rows_by_image(rows)
    keys = [group[0].record.group or group[0].record.image for group in image_groups]
    return [
        [row for index in indexes for row in image_groups[index]]
        for indexes in group_indexes_by_image(keys)
    ]


def shard_batch(batch: Sequence[Row], process_count: int) -> list[list[Record]]:
    """Return each rank's records. Each image goes to the least loaded rank, longest first."""
    shards: list[list[Record]] = [[] for _ in range(process_count)]
    loads = [0] * process_count
    for group in sorted(_group_rows_by_image(batch), key=_get_max_length, reverse=True):
        rank = loads.index(min(loads))
        shards[rank] += [row.record for row in group]
        loads[rank] += _get_max_length(group)
    return shards


def group_indexes_by_image(images: Sequence[Images]) -> list[list[int]]:
    """Return the indexes of `images`, grouped by value. Each text-only row is its own group."""
    groups = defaultdict(list)
    for index, image in enumerate(images):
        groups[image or index].append(index)
    return list(groups.values())


def _group_rows_by_image(rows: Sequence[Row]) -> list[list[Row]]:
    groups = group_indexes_by_image([row.record.image for row in rows])
    return [[rows[index] for index in group] for group in groups]


def _batch_by_modality_and_length(groups: list[list[Row]], size: int) -> list[list[Row]]:
    batches = []
    for has_image in (True, False):
        modality_groups = [group for group in groups if bool(group[0].record.image) == has_image]
        windows = [
            sorted(window, key=_get_max_length)
            for window in _split_list(modality_groups, WINDOW_STEPS * size)
        ]
        batches += _split_list(
            [row for window in windows for group in window for row in group], size
        )
    return batches


def _get_max_length(group: list[Row]) -> int:
    return max(row.tokens for row in group)


def _split_list[Item](items: list[Item], size: int) -> list[list[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
