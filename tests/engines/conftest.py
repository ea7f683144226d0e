import io

import pytest
from engines.chat_server import ChatServer
from PIL import Image

from scigram.services.image_store import ImageStore
from scigram.services.served_chat import ServedChat


@pytest.fixture
def server():
    with ChatServer() as chat_server:
        yield chat_server


@pytest.fixture
def make_served_chat(server, tmp_path):
    def make_service(**settings):
        defaults = {"model": "m", "base_url": server.url, "retries": {"attempts": 3, "backoff": 0}}
        return ServedChat(**{"data_root": tmp_path, **defaults, **settings})

    return make_service


@pytest.fixture
def store_image(tmp_path):
    def store_solid_image(colour="red", size=(40, 30), mode="RGB", kind="PNG"):
        buffer = io.BytesIO()
        Image.new(mode, size, colour).save(buffer, kind)
        return ImageStore(data_root=tmp_path).put(buffer.getvalue())

    return store_solid_image


@pytest.fixture
def model_directory(tmp_path):
    (directory := tmp_path / "model").mkdir()
    (directory / "config.json").write_text("{}")
    return str(directory)
