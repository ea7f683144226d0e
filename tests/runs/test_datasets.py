import json
import sqlite3

import pandas as pd
import pytest
from kedro.io import DatasetError, Version

from scigram.core.errors import UserError
from scigram.datasets import ImageDataset, TableDataset
from scigram.storage.images import get_image_path
from scigram.storage.journal import Journal

TABLE = pd.DataFrame(
    {"term": ["None", "007"], "options": [["a", "b"], []], "rejected": [None, "x"]}
)


def make_dataset(directory, version, dataset_class=TableDataset, **settings):
    path = str(directory / "data [old]" / "terms.parquet")
    return dataset_class(filepath=path, version=Version(None, version), **settings)


def test_table_round_trips_with_its_lineage_and_counts(tmp_path):
    dataset = make_dataset(tmp_path, "1")
    dataset.made_from = {"topics": "abc"}
    dataset.save(TABLE)
    reloaded = make_dataset(tmp_path, "2")
    assert reloaded.load()["term"].tolist() == ["None", "007"]
    lineage = reloaded.read_verified_lineage()
    assert (lineage.made_from, lineage.rows, lineage.rejected) == ({"topics": "abc"}, 2, {"x": 1})
    assert reloaded.preview()["data"][0] == ["None", None, "a\xa0|\xa0b"]


def test_failed_or_killed_save_creates_no_version(tmp_path):
    make_dataset(tmp_path, "1").save(TABLE)
    with pytest.raises(DatasetError):
        make_dataset(tmp_path, "2").save(pd.DataFrame({"unsavable": [object()]}))
    staging_directory = tmp_path / "data [old]/terms.parquet/.3.0a1b.partial"
    staging_directory.mkdir()
    (staging_directory / "terms.parquet").touch()
    assert make_dataset(tmp_path, "4").list_versions(full_path=False) == ["1"]


def test_manual_edit_keeps_input_fingerprints_and_changes_content_digest(tmp_path):
    original = make_dataset(tmp_path, "1")
    original.made_from = {"topics": "abc"}
    original.save(TABLE)
    before = original.read_verified_lineage()
    edited = make_dataset(tmp_path, "2")
    edited.save(TABLE.head(1))
    assert edited.read_verified_lineage().made_from == before.made_from
    assert edited.read_verified_lineage().content != before.content


@pytest.mark.filterwarnings("error")
def test_edit_from_an_earlier_catalog_becomes_the_newest_version(tmp_path):
    make_dataset(tmp_path, "2001").save(TABLE.head(0))
    notebook = make_dataset(tmp_path, "2002")
    assert notebook.load().empty
    run = make_dataset(tmp_path, "2999")  # also ahead of this machine's clock
    run.made_from = {"topics": "abc"}
    run.save(TABLE)
    assert len(notebook.load()) == 2
    notebook.save(TABLE.tail(1))
    notebook.save(TABLE.head(1))
    assert make_dataset(tmp_path, None).load()["term"].tolist() == ["None"]
    assert make_dataset(tmp_path, None).read_verified_lineage().made_from == run.made_from


def test_edit_of_a_superseded_version_is_refused(tmp_path):
    make_dataset(tmp_path, "2001").save(TABLE)
    notebook = make_dataset(tmp_path, "2002")
    stale_table = notebook.load()
    make_dataset(tmp_path, "2003").save(TABLE.head(1))
    with pytest.raises(DatasetError, match="Load it again"):
        notebook.save(stale_table)
    assert len(notebook.load()) == 1


def test_image_dataset_is_missing_if_an_image_file_is_deleted(tmp_path, noise_images):
    dataset = make_dataset(tmp_path, "1", ImageDataset, data_root=str(tmp_path))
    dataset.save(pd.DataFrame({"sha256": noise_images}))
    assert dataset.read_verified_lineage().rows == 2
    get_image_path(tmp_path, noise_images[0]).unlink()
    assert dataset.read_verified_lineage() is None


def test_newer_format_version_is_refused(tmp_path):
    dataset = make_dataset(tmp_path, "1")
    dataset.save(TABLE)
    file = dataset.path.with_name("lineage.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"format_version": 99}))
    with pytest.raises(UserError, match="newer scigram"):
        dataset.read_verified_lineage()
    sqlite3.connect(tmp_path / "journal").execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(UserError, match="newer scigram"):
        Journal(tmp_path / "journal")
