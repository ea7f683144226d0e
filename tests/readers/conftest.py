import pytest

from scigram.readers.curriculum import read_curriculum


@pytest.fixture
def write_file(tmp_path):
    def write_file(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write_file


@pytest.fixture
def read_book(write_file):
    return lambda name, text: read_curriculum(write_file(name, text))
