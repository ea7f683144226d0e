"""Conditional PUTs whose response is lost, or that S3 rejects with HTTP 409."""

import pytest

from scigram.core.errors import UserError
from scigram.storage import commits, lease, mirror
from scigram.storage.layout import COMMITS_DIRECTORY
from scigram.storage.lease import LEASE_OBJECT

FILES = {"06_models/vit/weights": "1 2 3"}
MORE_FILES = {"06_models/vit/weights": "4 5 6 7", "06_models/vit/config.json": "{}"}


@pytest.fixture(autouse=True)
def no_delays(monkeypatch):
    monkeypatch.setattr(mirror, "PUSH_SECONDS", 1000)
    for module in (commits, lease):
        monkeypatch.setattr(module, "RETRY_DELAYS", (0, 0))


class FaultInjector:
    """Applies each of `faults` to one PUT of an object under `prefix`, below s3fs."""

    def __init__(self):
        self.prefix, self.faults, self.is_offline = "", [], False

    async def inject_fault(self, send, operation, arguments):
        from botocore.exceptions import ClientError, EndpointConnectionError

        connection_error = EndpointConnectionError(endpoint_url="moto")
        if self.is_offline:
            raise connection_error
        if operation != "PutObject" or self.prefix not in arguments["Key"] or not self.faults:
            return await send()
        fault = self.faults.pop(0)
        if fault == "conflict":
            raise ClientError({"Error": {"Code": "ConditionalRequestConflict"}}, operation)
        await send()
        if fault == "lost_and_retried":
            return await send()  # as botocore does; the server answers 412
        self.is_offline = fault == "lost_and_offline"
        raise connection_error


@pytest.fixture
def injector(s3, monkeypatch):
    from aiobotocore.client import AioBaseClient

    fault_injector, make_call = FaultInjector(), AioBaseClient._make_api_call

    async def call_with_faults(client, operation, arguments):
        return await fault_injector.inject_fault(
            lambda: make_call(client, operation, arguments), operation, arguments
        )

    monkeypatch.setattr(AioBaseClient, "_make_api_call", call_with_faults)
    return fault_injector


@pytest.mark.parametrize("prefix", [COMMITS_DIRECTORY, LEASE_OBJECT])
def test_run_survives_conflicts_and_lost_responses(machine, bucket, injector, prefix):
    injector.prefix = prefix
    injector.faults = ["conflict", "lost_and_retried", "conflict", "lost"]
    first = machine("first")
    with first.run():
        first.write_files(FILES)
    assert not injector.faults and len(bucket.list_directory(COMMITS_DIRECTORY)) == 2
    assert machine("second").read_synced_files() == FILES


def test_commit_is_recognized_after_an_outage(machine, bucket, injector):
    first = machine("first")
    with first.run():
        first.write_files(FILES)
        injector.prefix, injector.faults = COMMITS_DIRECTORY, ["lost_and_offline"]
        with pytest.raises(UserError, match="Cannot use"):
            mirror.active_mirrors[first.root].push_changes()
        injector.is_offline = False
        first.write_files(MORE_FILES)
    assert machine("second").read_synced_files() == MORE_FILES


def test_next_run_recognizes_its_own_unconfirmed_commit(machine, injector):
    first = machine("first")
    with pytest.raises(UserError, match="Cannot use"), first.run():
        first.write_files(FILES)
        injector.prefix, injector.faults = COMMITS_DIRECTORY, ["lost_and_offline"]
    injector.is_offline = False
    first.write_files(MORE_FILES)
    with first.run():
        pass
    assert machine("second").read_synced_files() == MORE_FILES


def test_commit_that_loses_a_race_is_refused(machine, bucket, monkeypatch):
    first, upload = machine("first"), type(bucket).upload_file

    def upload_after_competitor(self, source, name, **mode):
        if name.startswith(COMMITS_DIRECTORY):
            self.call_api("put_object", name, Body=b"another run's commit")
        upload(self, source, name, **mode)

    with pytest.raises(UserError, match="Another run has changed"), first.run():
        first.write_files(FILES)
        monkeypatch.setattr(type(bucket), "upload_file", upload_after_competitor)
