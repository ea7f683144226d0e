"""Updates a working copy to the bucket's last commit."""

import logging
import uuid
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from scigram.core.errors import UserError
from scigram.core.hashing import compute_file_digest
from scigram.core.progress import create_progress_bar
from scigram.storage.bucket import Bucket, transfer_in_parallel
from scigram.storage.commits import confirm_pending_commit
from scigram.storage.deletions import find_intended_deletions
from scigram.storage.images import IMAGE_STORE_DIRECTORY
from scigram.storage.layout import (
    COMMITS_DIRECTORY,
    STATE_DIRECTORY,
    format_commit_name,
    get_unit,
    is_corrupt_image,
    scan_file_stamps,
)
from scigram.storage.sync_state import Entry, SyncState

logger = logging.getLogger(__name__)


def pull_commits(bucket: Bucket, root: Path, sync_state: SyncState) -> None:
    """Apply the new commits. Objects that no commit lists, such as partial uploads, are ignored."""
    confirm_pending_commit(bucket, root, sync_state)
    _apply_new_commits(bucket, root, sync_state)
    entries, local = sync_state.get_entries(), scan_file_stamps(root)
    names = _find_stale_files(root, entries, local)
    restored = transfer_in_parallel(
        lambda name: _restore_file(bucket, root, name, entries[name]), names
    )
    bar = create_progress_bar(f"Fetching from {bucket.url}", "files", restored, total=len(names))
    sync_state.record_entries(dict(zip(names, bar, strict=True)))
    for name in names:
        _remove_empty_directories(root, name)  # an empty one would be mistaken for a trained model


def _apply_new_commits(bucket: Bucket, root: Path, sync_state: SyncState) -> None:
    etags, (applied_count, etag, _) = (
        bucket.list_directory(COMMITS_DIRECTORY),
        sync_state.get_position(),
    )
    if etags.get(format_commit_name(applied_count)) != etag:
        raise UserError(
            f"{root} is not a copy of what {bucket.url} now holds. Move that directory away, or "
            "set `working_copy` to another."
        )
    names = [format_commit_name(number) for number in range(applied_count + 1, len(etags) + 1)]
    if not etags.keys() >= set(names):
        raise UserError(f"Objects are missing from {bucket.url}/{COMMITS_DIRECTORY}. Restore them.")
    with TemporaryDirectory(dir=root / STATE_DIRECTORY) as directory:
        fetched = transfer_in_parallel(
            lambda name: bucket.download_file(f"{COMMITS_DIRECTORY}/{name}", Path(directory, name)),
            names,
        )
        for name, _ in zip(names, fetched, strict=True):
            sync_state.apply_commit(Path(directory, name), etags[name])
            Path(directory, name).unlink()


def _find_stale_files(root: Path, entries: dict[str, Entry], local: dict[str, str]) -> list[str]:
    """Return the names to fetch: files that are missing, or that another machine has changed.

    What a killed run has left here is kept, unless another machine has changed the same unit.
    """
    remotely_changed_units = {get_unit(name) for name, entry in entries.items() if entry.is_behind}
    deleted = find_intended_deletions(root, entries, local)
    return [
        name
        for name, entry in entries.items()
        if entry.is_behind
        or (local.get(name) != entry.stamp and get_unit(name) in remotely_changed_units)
        or (name not in local and name not in deleted)
    ]


def _restore_file(bucket: Bucket, root: Path, name: str, entry: Entry) -> Entry:
    path = root / name
    if ".." in path.parts[len(root.parts) :] or name.startswith("/"):
        raise UserError(f"{bucket.url} names a file outside it, {name}. Use another `data_root`.")
    if path.is_file():
        stamp = scan_file_stamps(root, name)[name]
        if compute_file_digest(path) == entry.sha256:
            return Entry(entry.sha256, stamp)
        if stamp != entry.stamp:
            _back_up_conflict(root, name)
        path.unlink(missing_ok=True)
    if entry.sha256 and not bucket.download_file(name, path):
        logger.warning("%s/%s has been deleted", bucket.url, name)
    elif (
        entry.sha256
        and name.startswith(IMAGE_STORE_DIRECTORY)
        and is_corrupt_image(name, compute_file_digest(path))
    ):
        path.unlink()  # the run recreates and uploads it
        return Entry(None, None)
    return Entry(entry.sha256, scan_file_stamps(root, name).get(name))


def _back_up_conflict(root: Path, name: str) -> None:
    target = root / STATE_DIRECTORY / "set_aside" / f"{name}.{uuid.uuid4().hex[:8]}"
    target.parent.mkdir(parents=True, exist_ok=True)
    (root / name).rename(target)
    logger.warning("Another machine has changed %s too. This one's is now %s", name, target)


def _remove_empty_directories(root: Path, name: str) -> None:
    with suppress(OSError):
        for directory in Path(name).parents[:-1]:
            (root / directory).rmdir()
