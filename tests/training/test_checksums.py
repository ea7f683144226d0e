"""Corrupt feature files, checkpoints and row lengths never change the trained weights."""

import random

import pytest
import torch
from trained import load_weights

from scigram.trainer import feature_cache, filtering, loop
from scigram.trainer.checksums import (
    TRAILER_SIZE,
    append_checksum,
    has_valid_checksum,
    is_intact_archive,
)
from scigram.trainer.training_step import TrainingStep


def truncate_content(content):
    return content[: len(content) // 2]


def flip_byte(content, index=None):
    index = len(content) // 2 if index is None else index
    return content[:index] + bytes([content[index] ^ 1]) + content[index + 1 :]


def zero_range(content):
    middle = len(content) // 2
    return content[:middle] + bytes(1024) + content[middle + 1024 :]


def remove_trailer(content):
    return content[:-TRAILER_SIZE]


@pytest.fixture
def archive(tmp_path):
    with (tmp_path / "archive.pt").open("w+b") as file:
        torch.save(torch.arange(4000), file)
        append_checksum(file)
    return tmp_path / "archive.pt"


def test_any_flipped_byte_or_truncation_invalidates_the_checksum(archive):
    content, generator = archive.read_bytes(), random.Random(0)
    assert has_valid_checksum(archive) and torch.load(archive).equal(torch.arange(4000))
    for index in [0, len(content) - 1, *generator.sample(range(len(content)), 100)]:
        for corrupt in (flip_byte(content, index), content[:index]):
            archive.write_bytes(corrupt)
            assert not has_valid_checksum(archive)


@pytest.mark.parametrize("corrupt", [truncate_content, flip_byte, zero_range, lambda _: b""])
def test_an_archive_without_a_trailer_is_verified_by_its_crcs(archive, corrupt):
    archive.write_bytes(remove_trailer(archive.read_bytes()))
    assert is_intact_archive(archive) and not has_valid_checksum(archive)
    archive.write_bytes(corrupt(archive.read_bytes()))
    assert not is_intact_archive(archive)


def test_corrupt_feature_files_are_recomputed(job_factory, tmp_path):
    first, second = (job_factory(output=name, epochs=1) for name in ("first", "second"))
    loop.train_stage(first)
    paths = sorted((tmp_path / feature_cache.FEATURES_DIRECTORY).glob("*/*"))
    for path, corrupt in zip(paths, (flip_byte, zero_range), strict=True):
        path.write_bytes(corrupt(path.read_bytes()))
    loop.train_stage(second)
    torch.testing.assert_close(
        load_weights(second.output), load_weights(first.output), atol=0, rtol=0
    )
    assert all(map(has_valid_checksum, paths))


@pytest.mark.parametrize(
    ("file_name", "modify", "expected_step_count"),
    [
        (loop.CHECKPOINT_FILE, truncate_content, 3),
        (loop.CHECKPOINT_FILE, flip_byte, 3),
        (loop.CHECKPOINT_FILE, remove_trailer, 0),
        (filtering.LENGTHS_FILE, truncate_content, 0),
    ],
)
def test_a_stage_restarts_only_if_its_checkpoint_is_corrupt(
    job_factory, tmp_path, monkeypatch, caplog, file_name, modify, expected_step_count
):
    job = job_factory(epochs=1)
    loop.train_stage(job)
    expected = load_weights(job.output.rename(tmp_path / "expected"))
    path = job.workspace / file_name
    path.write_bytes(modify(path.read_bytes()))
    steps, run_step = [], TrainingStep.step
    monkeypatch.setattr(TrainingStep, "step", lambda *args: steps.append(run_step(*args)))
    loop.train_stage(job)
    torch.testing.assert_close(load_weights(job.output), expected, atol=0, rtol=0)
    assert len(steps) == expected_step_count
    is_set_aside = (job.workspace / "checkpoint.pt.corrupt").exists()
    assert is_set_aside == ("is corrupt" in caplog.text) == bool(expected_step_count)
