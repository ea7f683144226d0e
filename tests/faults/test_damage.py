"""Files corrupted by a power failure or a disk fault."""

import os
from pathlib import Path

import pandas as pd
import pytest
from faults.checks import (
    assert_same_tables,
    compute_file_digests,
    get_error_message,
    read_newest_tables,
)
from kedro.io import DatasetError, Version

from scigram.core.errors import UserError
from scigram.datasets import TableDataset
from scigram.storage.images import get_image_path
from scigram.storage.journal import Journal


def flip_bit(file):
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.write_bytes(data)


def test_version_is_fsynced_before_it_is_renamed(tmp_path, monkeypatch):
    flushed = []
    monkeypatch.setattr(os, "fsync", lambda file: flushed.append(Path(file.name)))
    TableDataset(f"{tmp_path}/terms.parquet", Version(None, "1")).save(pd.DataFrame({"a": [1]}))
    assert {file.name for file in flushed} == {"terms.parquet", "lineage.json"}
    assert {file.parent.suffix for file in flushed} == {".partial"}


def test_corrupt_tables_and_images_are_rebuilt_and_never_loaded(built, rerun):
    empty, flipped = (
        get_image_path(rerun.data, it) for it in built.read_table("diagrams")["sha256"][:2]
    )
    empty.write_bytes(b"")
    flip_bit(flipped)
    flip_bit(captions := rerun.list_table_versions("captions")[-1])
    rerun.list_table_versions("links")[-1].write_bytes(b"")
    rerun.list_table_versions("questions")[-1].with_name("lineage.json").write_bytes(b"")
    with pytest.raises(DatasetError, match="is damaged"):
        TableDataset(str(captions.parents[1])).load()

    assert f"{flipped} was damaged" in get_error_message(
        rerun.run_kedro("run", "--pipelines=dataset")
    )
    assert f"{captions} is damaged" in rerun.run("--pipelines=dataset")
    assert_same_tables(read_newest_tables(rerun), read_newest_tables(built))
    stored = ["02_intermediate/image_store/*/*", "03_primary/export/images/*"]
    assert compute_file_digests(rerun, *stored) == compute_file_digests(built, *stored)
    assert rerun.pop_request_counts() == {}


def test_corrupt_journal_is_reported_and_left_unchanged(tmp_path):
    (file := tmp_path / "journal.sqlite").write_bytes(b"?" * 4096)
    with pytest.raises(UserError, match=r"journal\.sqlite is damaged"):
        Journal(file)
    assert file.read_bytes() == b"?" * 4096
