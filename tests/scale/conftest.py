"""An S3 server on loopback, and simulated machines that share only its bucket."""

import logging
import os
import uuid

import fsspec
import pytest
from runs.conftest import first_run, project, rerun  # noqa: F401

from scigram.runs.locking import lock_data_root, refresh_working_copy
from scigram.storage.bucket import Bucket


@pytest.fixture(scope="module")
def s3():
    pytest.importorskip("s3fs")
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        server.start()
        for name, value in {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "no_proxy": "*",
        }.items():
            patch.setenv(name, value)
        fsspec.filesystem("s3", skip_instance_cache=True).makedirs("tests", exist_ok=True)
        yield
    server.stop()


@pytest.fixture
def bucket(s3):
    return Bucket(f"s3://tests/{uuid.uuid4().hex}/book [1]")


class Machine:
    def __init__(self, root, url):
        self.root, self.settings = root, {"data_root": root, "bucket": url}

    def run(self):
        return lock_data_root(self.settings)

    def write_files(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def read_synced_files(self):
        refresh_working_copy(self.settings)
        files = filter(os.path.isfile, self.root.glob("0[3-8]*/**/*"))
        return {file.relative_to(self.root).as_posix(): file.read_text() for file in files}


@pytest.fixture
def machine(bucket, tmp_path):
    return lambda name: Machine(tmp_path / name, bucket.url)
