"""Batching, excluded rows, tiling and the feature cache."""

import json
import shutil
from collections import Counter
from types import SimpleNamespace

import pytest
import torch
from trained import ARCHITECTURES, load_weights

from scigram.core.errors import UserError
from scigram.core.options import StageSettings
from scigram.services.image_store import ImageStore
from scigram.services.local_chat import LocalChat
from scigram.trainer import feature_cache, loop
from scigram.trainer.batches import Row, plan_batches, shard_batch
from scigram.trainer.encoder import SplitEncoder
from scigram.trainer.job import EXCLUDED_ROWS_FILE, Record

ROWS = [
    Row(Record(prompt=str(n), reply="a", image=str(n // 6) if n % 2 else None), n // 6 * 7 % 20, 1)
    for n in range(120)
]


def build_batches(**settings):
    block = {"epochs": 2, "batch_size": 6, "projector_learning_rate": 1}
    return plan_batches(ROWS, StageSettings(**block, **settings))


@pytest.mark.parametrize("grouped", [False, True])
def test_epoch_has_each_row_once_and_groups_rows_by_image(grouped):
    seen = [row.record for batch in build_batches(grouped_batches=grouped) for row in batch]
    assert seen[:120] != seen[120:]
    for epoch in (seen[:120], seen[120:]):
        assert sorted(int(record.prompt) for record in epoch) == list(range(120))
        for image in {record.image for record in epoch} - {None}:
            indexes = [index for index, record in enumerate(epoch) if record.image == image]
            assert indexes[-1] - indexes[0] == 2


def test_grouped_batches_have_one_modality_and_similar_lengths():
    for batch in build_batches(grouped_batches=True):
        assert len({row.record.image is None for row in batch}) == 1
        assert max(row.tokens for row in batch) - min(row.tokens for row in batch) <= 1


def test_shards_are_balanced_and_do_not_split_an_image():
    shards = shard_batch([row._replace(tokens=9) for row in ROWS[:24] if row.record.image], 2)
    assert [[*Counter(r.image for r in shard).values()] for shard in shards] == [[3, 3], [3, 3]]


def test_excluded_rows_are_reported_and_do_not_affect_weights(job_factory, records):
    too_long = {"prompt": "Why? " * 20, "reply": "So.", "image": records[1]["image"]}
    empty_response = {"prompt": "Why?", "reply": " \n", "image": None}
    jobs = [
        job_factory("parts", output, records=rows, max_tokens=130, epochs=1)
        for output, rows in {
            "clean": records,
            "mixed": [too_long, *records, empty_response],
        }.items()
    ]
    for job in jobs:
        loop.train_stage(job)
    excluded_rows = json.loads((jobs[1].output / EXCLUDED_ROWS_FILE).read_text())
    assert [(row["row"], row["reason"]) for row in excluded_rows] == [
        (0, "too_long"),
        (11, "no_reply"),
    ]
    torch.testing.assert_close(*(load_weights(job.output) for job in jobs), atol=0, rtol=0)


def test_stage_fails_if_every_row_exceeds_the_context(job_factory):
    job = job_factory("qwen2_vl", records=[{"prompt": "x" * 2048, "reply": "So.", "image": None}])
    with pytest.raises(UserError, match="1 have over 2,048 tokens"):
        loop.train_stage(job)


@pytest.mark.parametrize("name", ["smolvlm", "onevision", "parts_anyres"])
def test_untiled_stage_encodes_only_the_overview_tile(job_factory, name, noise_images, tmp_path):
    model, processor = LocalChat(**job_factory(name).model).load()
    image = ImageStore(data_root=tmp_path).open(noise_images[0])
    untiled, tiled = (SplitEncoder(model, processor, tiling) for tiling in (False, True))
    one, many = untiled.encode_image(image), tiled.encode_image(image)
    assert len(one.states[0]) == 1 < len(many.states[0])
    assert len(untiled.project_features(one)) == one.tokens.ids.count(model.config.image_token_id)
    assert untiled.compute_fingerprint() != tiled.compute_fingerprint()


@pytest.fixture
def encoder_calls(monkeypatch):
    """A list that gets one item per call of `encode_image`."""
    seen, encode = [], SplitEncoder.encode_image
    monkeypatch.setattr(
        SplitEncoder, "encode_image", lambda *arguments: seen.append(1) or encode(*arguments)
    )
    return seen


def list_cached_files(tmp_path):
    return sorted((tmp_path / feature_cache.FEATURES_DIRECTORY).glob("*/*"))


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_an_image_is_encoded_once_for_all_epochs_and_stages(job_factory, name, encoder_calls):
    first, second = (job_factory(name, output, batch_size=10) for output in ("first", "second"))
    second.model["model"] = str(first.output)
    loop.train_stage(first)
    loop.train_stage(second)
    assert len(encoder_calls) == 2


def test_fingerprint_depends_on_encoder_weights_and_image_options(job_factory):
    job = job_factory()
    model, processor = LocalChat(**job.model).load()
    keys = {SplitEncoder(model, processor).compute_fingerprint()}
    other = LocalChat(**job.model, image_options={"size": {"longest_edge": 96}}).load()
    keys.add(SplitEncoder(*other).compute_fingerprint())
    model.model.vision_model.post_layernorm.bias.data[0] += 1
    keys.add(SplitEncoder(model, processor).compute_fingerprint())
    assert len(keys) == 3


def test_full_cache_evicts_unneeded_files_and_respects_its_limit(job_factory, tmp_path):
    loop.train_stage(job_factory("parts", "old", epochs=1))
    old = list_cached_files(tmp_path)
    job = job_factory("parts", tiling=False, epochs=1)
    job.feature_cache_gb = 1.5 * old[0].stat().st_size / 1e9
    loop.train_stage(job)
    (kept,) = list_cached_files(tmp_path)
    assert kept not in old


def test_cache_uses_at_most_half_of_the_free_disk_space(job_factory, tmp_path, monkeypatch):
    loop.train_stage(job_factory("parts", "first", epochs=1))
    size = list_cached_files(tmp_path)[0].stat().st_size
    shutil.rmtree(tmp_path / feature_cache.FEATURES_DIRECTORY)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=3 * size))
    loop.train_stage(job_factory("parts", "second", epochs=1))
    assert len(list_cached_files(tmp_path)) == 1


def test_truncated_cache_entry_is_recomputed(job_factory, tmp_path, encoder_calls):
    loop.train_stage(job_factory("parts", "first", epochs=1))
    for file, size in zip(list_cached_files(tmp_path), (0, 700), strict=True):
        file.write_bytes(file.read_bytes()[:size])
    loop.train_stage(job_factory("parts", "second", epochs=1))
    assert len(encoder_calls) == 4
    torch.testing.assert_close(load_weights(tmp_path / "first"), load_weights(tmp_path / "second"))
