"""The files under 08_reporting that people open."""

import pytest
from kedro.io import Version

from scigram.datasets import TextDataset
from scigram.datasets.base import VersionedFile
from scigram.storage.layout import STATE_DIRECTORY


class DirectoryLayoutDataset(VersionedFile):
    """Saves as `TextDataset` did before it published a copy."""

    read_file, write_file = TextDataset.read_file, TextDataset.write_file


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data [old]/08_reporting/results.md"


def save_text(path, text, version, dataset_type=TextDataset):
    dataset = dataset_type(str(path), Version(None, version))
    dataset.made_from = {"code": text}
    dataset.save(text)


def test_filepath_is_a_file_with_the_newest_version(path):
    save_text(path, "first", "v1")
    save_text(path, "second", "v2")
    dataset = TextDataset(str(path))
    assert path.read_text() == dataset.load() == "second" and dataset.get_location() == path
    assert dataset.select_version("v1").load() == "first"
    path.unlink()
    assert dataset.read_verified_lineage() is None


def test_directory_of_versions_is_read_and_then_migrated(path):
    save_text(path, "first", "v1", DirectoryLayoutDataset)
    dataset = TextDataset(str(path))
    assert (
        dataset.load() == dataset.get_location().read_text() == "first"
        and dataset.read_verified_lineage()
    )
    save_text(path, "second", "v2")
    assert path.read_text() == "second"
    assert dataset.list_versions(full_path=False) == ["v2", "v1"]
    assert dataset.select_version("v1").load() == "first"


def test_directory_of_versions_stays_in_a_working_copy_of_s3(path):
    save_text(path, "first", "v1", DirectoryLayoutDataset)
    (path.parents[1] / STATE_DIRECTORY).mkdir()
    save_text(path, "second", "v2")
    assert (path / "v1/results.md").read_text() == "first"
    assert TextDataset(str(path)).get_location().read_text() == "second"
