import hashlib
import shutil
import time
from contextlib import closing, contextmanager
from itertools import count

import pytest

from scigram.core.errors import UserError
from scigram.runs.locking import lock_data_root
from scigram.services.pretrained import PretrainedService
from scigram.storage import lease, mirror
from scigram.storage.bucket import Bucket
from scigram.storage.images import get_image_path
from scigram.storage.journal import JOURNAL_FILE, Journal
from scigram.storage.layout import COMMITS_DIRECTORY

MODEL = {"06_models/vit/config.json": "{}", "06_models/vit/weights": "1 2 3"}
OLD = {f"03_primary/export/{name}": "old" for name in ("vit.json", "lineage.json", "a.png")}
NEW = {f"03_primary/export/{name}": "newer" for name in ("vit.json", "lineage.json", "b.png")}


class SimulatedKill(BaseException):
    pass


@contextmanager
def simulate_kill_after(upload_count):
    """Simulate a kill after `upload_count` uploads, which leaves the lease in place."""
    upload, sent = Bucket.upload_file, count()

    def upload_until_killed(*arguments, **mode):
        if next(sent) >= upload_count:
            raise SimulatedKill
        upload(*arguments, **mode)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(SimulatedKill):
        patch.setattr(Bucket, "upload_file", upload_until_killed)
        patch.setattr(lease.Lease, "release", lambda _: None)
        yield


@pytest.fixture(autouse=True)
def no_background_push(monkeypatch):
    monkeypatch.setattr(mirror, "PUSH_SECONDS", 1000)


def open_journal(machine):
    return closing(Journal(machine.root / JOURNAL_FILE))


def replace_export(machine):
    shutil.rmtree(machine.root / "03_primary/export")
    machine.write_files(NEW)


def test_consecutive_runs_on_two_machines_are_synchronized(machine, bucket):
    first, second = machine("first"), machine("second")
    with first.run(), open_journal(first) as results:
        first.write_files(MODEL | OLD)
        results.write_results({"a": b"1"})
    with second.run(), open_journal(second) as results:
        replace_export(second)
        mirror.allow_remote_deletion(second.root, second.root / "06_models/vit")
        shutil.rmtree(second.root / "06_models")
        results.write_results({"b": b"2"})
    with first.run(), open_journal(first) as results:
        assert results.read_results(["a", "b"]) == {"a": b"1", "b": b"2"}
    assert first.read_synced_files() == NEW
    assert not (first.root / "06_models/vit").exists()
    assert set(bucket.list_directory("03_primary/export")) == {"vit.json", "lineage.json", "b.png"}
    assert len(bucket.list_directory(COMMITS_DIRECTORY)) == 4  # the unchanged run made no commit


def test_results_are_pushed_during_the_run(machine, bucket, monkeypatch):
    monkeypatch.setattr(mirror, "PUSH_SECONDS", 0.01)
    first, second = machine("first"), machine("second")
    with first.run(), open_journal(first) as results:
        results.write_results({"a": b"1"})
        deadline = time.monotonic() + 30
        while len(bucket.list_directory(COMMITS_DIRECTORY)) < 2 and time.monotonic() < deadline:
            time.sleep(0.02)
        second.read_synced_files()
        with open_journal(second) as copied:
            assert copied.read_results(["a"]) == {"a": b"1"}


@pytest.mark.parametrize("upload_count", [0, 3, 6])
def test_partial_upload_after_kill_is_never_marked_complete(machine, upload_count):
    first = machine("first")
    with first.run():
        first.write_files(OLD)
    with simulate_kill_after(upload_count), first.run():
        replace_export(first)
        first.write_files(MODEL)
    assert machine("second").read_synced_files() == (
        OLD if upload_count == 0 else {"03_primary/export/a.png": "old"}
    )
    with first.run():  # its own lease does not block it
        pass
    assert machine("second").read_synced_files() == MODEL | NEW


def test_directory_replaced_during_upload_is_deferred_to_next_push(machine, monkeypatch):
    first, upload = machine("first"), Bucket.upload_file

    def upload_and_replace(self, source, name, **mode):
        upload(self, source, name, **mode)
        if name.endswith("lineage.json") and source.read_text() == "old":
            replace_export(first)

    monkeypatch.setattr(Bucket, "upload_file", upload_and_replace)
    with first.run():
        first.write_files(MODEL | OLD)
        mirror.active_mirrors[first.root].push_changes()
        assert machine("second").read_synced_files() == MODEL
    assert machine("second").read_synced_files() == MODEL | NEW


def test_second_run_is_refused_until_lease_expires(machine, monkeypatch):
    first, second = machine("first"), machine("second")
    with pytest.raises(UserError, match=r"(?s)Another run.*All is kept"), first.run():
        for other in (first, second):
            with pytest.raises(UserError, match="Another run"), other.run():
                pass
        first.write_files(MODEL)
        with monkeypatch.context() as patch:
            patch.setattr(lease, "_compute_age", lambda _: lease.LEASE_SECONDS)
            lease.Lease(Bucket(first.settings["bucket"]), "second").acquire_or_renew()
    assert second.read_synced_files() == {}


def test_run_with_expired_lease_overwrites_nothing(machine, monkeypatch):
    first, second = machine("first"), machine("second")
    with pytest.raises(UserError, match="Another run has changed"), first.run():
        first.write_files(OLD)
        monkeypatch.setattr(lease, "_compute_age", lambda _: lease.LEASE_SECONDS)
        with second.run():
            second.write_files(NEW)
    assert machine("third").read_synced_files() == NEW


def test_only_one_of_two_concurrent_runs_acquires_the_lease(bucket, monkeypatch):
    lease.Lease(bucket, "first").acquire_or_renew()
    monkeypatch.setattr(lease.Lease, "_fetch_current", lambda _: None)  # a stale read
    with pytest.raises(UserError, match="Another run"):
        lease.Lease(bucket, "second").acquire_or_renew()


def test_conflicting_unpushed_files_are_backed_up_and_replaced(machine, monkeypatch):
    first, second = machine("first"), machine("second")
    with first.run():
        first.write_files(OLD)
    with simulate_kill_after(0), first.run(), open_journal(first) as results:
        first.write_files(dict.fromkeys(OLD, "never sent"))
        results.write_results({"a": b"1"})
    monkeypatch.setattr(lease, "_compute_age", lambda _: lease.LEASE_SECONDS)
    with second.run():
        replace_export(second)
    with first.run():
        pass
    assert first.read_synced_files() == second.read_synced_files() == NEW
    kept = first.root.glob(".s3/set_aside/03_primary/export/*")
    assert [file.read_text() for file in kept] == ["never sent"] * 3
    with open_journal(second) as results:
        assert results.read_results(["a"]) == {"a": b"1"}


def test_clearing_the_working_copy_deletes_nothing_from_the_bucket(machine):
    first = machine("first")
    with first.run():
        first.write_files(MODEL | OLD)
    for directory in ("06_models", "02_intermediate"):
        shutil.rmtree(first.root / directory)
        with first.run():
            pass
    assert first.read_synced_files() == machine("second").read_synced_files() == MODEL | OLD


def test_files_deleted_during_a_run_stay_in_the_bucket_and_are_restored(machine):
    first = machine("first")
    with first.run():
        first.write_files(MODEL | OLD)
    with first.run():
        shutil.rmtree(first.root / "06_models")
        (first.root / "03_primary/export/a.png").unlink()
        (first.root / "03_primary/export/lineage.json").touch()
    assert machine("second").read_synced_files() == first.read_synced_files() == MODEL | OLD


def test_corrupt_image_neither_replaces_nor_outlives_an_intact_one(machine, bucket):
    first, content = machine("first"), b"pixels"
    sha256 = hashlib.sha256(content).hexdigest()
    path = get_image_path(first.root, sha256)
    name = path.relative_to(first.root).as_posix()
    for text in ("pixels", "corrupt"):
        with first.run():
            first.write_files({name: text})
    path.unlink()
    with first.run():
        assert path.read_bytes() == content
    bucket.call_api("put_object", name, Body=b"corrupt")
    path.unlink()
    with first.run():
        assert not path.exists()
        first.write_files({name: "pixels"})
    second = machine("second")
    second.read_synced_files()
    assert get_image_path(second.root, sha256).read_bytes() == content


def test_checkpoint_is_deleted_from_the_bucket_once_its_model_exists(machine, bucket):
    first, workspace = machine("first"), "06_models/vit.unfinished"
    with first.run():
        first.write_files({f"{workspace}/checkpoint.pt": "step 1"})
    with first.run():
        first.write_files(MODEL)
        shutil.rmtree(first.root / workspace)
    assert first.read_synced_files() == MODEL and not bucket.list_directory(workspace)


def test_trained_model_has_the_same_identity_on_every_machine(machine):
    def get_model_identity(owner):
        directory = str(owner.root / "06_models/vit")
        return PretrainedService(data_root=owner.root, model=directory).identity()

    first, second = machine("first"), machine("second")
    with first.run():
        first.write_files(MODEL)
    second.read_synced_files()
    assert get_model_identity(first) == get_model_identity(second)
    second.write_files({"06_models/vit/weights": "1 2 4"})
    assert get_model_identity(first) != get_model_identity(second)


def test_mismatched_missing_or_occupied_bucket_is_refused(machine, bucket, tmp_path):
    def get_error_message(root, url):
        with pytest.raises(UserError) as error, lock_data_root({"data_root": root, "bucket": url}):
            pass
        return error.value.message

    first = machine("first")
    with first.run():
        first.write_files(OLD)
    assert "is not a copy of" in get_error_message(first.root, f"{bucket.url}2")
    assert "bucket exists" in get_error_message(tmp_path / "a", "s3://no-such-bucket/book")
    Bucket(f"{bucket.url}3").upload_file(first.root / next(iter(OLD)), "03_primary/export/vit.json")
    assert "no run has put there" in get_error_message(tmp_path / "b", f"{bucket.url}3")
