"""Worker and driver behaviour that a single-machine cluster cannot show, or shows slowly."""

import pickle
from types import SimpleNamespace

import pytest

from scigram.core.errors import UserError
from scigram.services.base import Service
from scigram.services.cluster import execution
from scigram.services.cluster.worker import ResultBatch, Worker, WorkerConfig


def complete_shard(shard):
    yield dict.fromkeys(shard, b"done")


@pytest.mark.parametrize(
    ("missing", "message"),
    [
        ("marker", "put `data_root` on S3"),
        ("paper", "paper does not exist on this machine"),
        ("version", "differs from the driver's"),
    ],
)
def test_worker_with_missing_file_or_other_version_reports_error(tmp_path, missing, message):
    for name in {"marker", "paper"} - {missing}:
        (tmp_path / name).touch()
    config = WorkerConfig.from_service(Service(data_root=tmp_path), {}, None, tmp_path / "marker")
    config.fingerprint += "another" if missing == "version" else ""
    shard = {"key": SimpleNamespace(path=tmp_path / "paper")}
    stream = Worker(config).run_shard(pickle.dumps(complete_shard), shard)
    (batch,) = [batch for batches in stream for batch in batches]
    assert message in batch.error
    assert not batch.results


def test_request_that_kills_every_worker_stops_the_run(tmp_path, monkeypatch):
    def run_pass(service, work, shards):
        yield from (ResultBatch({key: b""}) for shard in shards for key in shard if key != "fatal")

    monkeypatch.setattr(execution, "_run_pass", run_pass)
    service, results = Service(data_root=tmp_path, ray={"workers": 2}), {}
    with pytest.raises(UserError, match="keep dying"):
        for batch in service.execute_work(complete_shard, {"a": 1, "fatal": 2, "b": 3}):
            results |= batch
    assert set(results) == {"a", "b"}
