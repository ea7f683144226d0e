"""The manifest of a tuned model, and what happens when the model no longer matches it."""

import json
import os
import shutil

import pandas as pd
import pytest
from fake_training import FakeTrainer, train_model
from kedro.io import Version

from scigram.core.errors import UserError
from scigram.datasets import ModelsDataset
from scigram.services.pretrained import PretrainedService
from scigram.storage import identities, model_manifest
from scigram.storage.layout import scan_file_stamps
from scigram.storage.model_manifest import MANIFEST_FILE, find_damaged_files, read_manifest


def save_table(data_root, model):
    table = ModelsDataset(
        data_root, filepath=f"{data_root}/06_models/tuned.parquet", version=Version(None, "1")
    )
    table.save(pd.DataFrame({"folder": [f"06_models/{model.name}"]}))
    return table


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("model.safetensors", b"wei"),
        ("model.safetensors", b"weighTs"),
        ("config.json", None),
        (MANIFEST_FILE, b"{"),
    ],
)
def test_damaged_model_is_neither_used_nor_overwritten(tmp_path, name, content):
    model = train_model(tmp_path)
    table = save_table(tmp_path, model)
    assert table.read_verified_lineage()
    (model / name).unlink()
    if content:
        (model / name).write_bytes(content)
        os.utime(model / name, (1, 1))  # the clock may not have ticked since the first write
    files = {path.name: path.read_bytes() for path in model.iterdir()}

    assert table.read_verified_lineage() is None
    with pytest.raises(UserError, match=f"{model.name} is damaged.*: {name}"):
        train_model(tmp_path)
    assert files == {path.name: path.read_bytes() for path in model.iterdir()}

    model.rename(model.with_name("damaged"))
    assert train_model(tmp_path) == model
    assert table.read_verified_lineage()


def test_damaged_model_is_not_loaded_through_a_link(tmp_path):
    model = train_model(tmp_path)
    (model / "model.safetensors").write_bytes(b"weighTs")
    (tmp_path / "best").symlink_to(model)
    with pytest.raises(UserError, match=r"is damaged.*model\.safetensors"):
        PretrainedService(data_root=tmp_path, model=str(tmp_path / "best")).load_network(None)


def test_copies_added_files_and_accepted_edits_are_not_damage(tmp_path):
    model = train_model(tmp_path)
    (model / "README.md").write_text("notes")
    assert train_model(tmp_path) == model
    for copy in (model.with_name("mine"), tmp_path / "backup" / model.name):
        shutil.copytree(model, copy)
        (copy / "config.json").write_text("edited")
        assert find_damaged_files(tmp_path, copy) == []
    (model / "config.json").write_text("edited")
    (model / MANIFEST_FILE).unlink()
    assert train_model(tmp_path) == model
    assert read_manifest(model) is None


def test_unchanged_model_is_hashed_once_after_a_move(tmp_path, monkeypatch):
    model = train_model(tmp_path / "old")
    data_root = shutil.copytree(tmp_path / "old", tmp_path / "new", copy_function=shutil.copy)
    table = save_table(data_root, model)
    assert table.read_verified_lineage()
    for module in (identities, model_manifest):
        monkeypatch.setattr(
            module, "compute_file_digest", lambda path: pytest.fail(f"hashed {path}")
        )
    assert table.read_verified_lineage()


def test_manifest_is_written_after_a_kill_that_follows_the_rename(tmp_path, monkeypatch):
    launch = FakeTrainer._launch_job

    def launch_and_interrupt(trainer, job):
        launch(trainer, job)
        raise KeyboardInterrupt

    monkeypatch.setattr(FakeTrainer, "_launch_job", launch_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        train_model(tmp_path)
    model = train_model(tmp_path)
    assert "model.safetensors" in read_manifest(model).files
    assert f"06_models/{model.name}/{MANIFEST_FILE}" in scan_file_stamps(
        tmp_path
    )  # so it reaches S3


def test_newer_manifest_format_is_refused(tmp_path):
    model = train_model(tmp_path)
    (model / MANIFEST_FILE).write_text(json.dumps({"format_version": 2}))
    with pytest.raises(UserError, match="newer scigram"):
        train_model(tmp_path)
