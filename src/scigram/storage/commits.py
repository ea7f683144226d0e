"""Creation of a commit with a conditional PUT, whose response may be lost."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from scigram.core.errors import UserError
from scigram.core.hashing import compute_file_digest
from scigram.storage.bucket import RETRY_DELAYS, Bucket
from scigram.storage.layout import COMMITS_DIRECTORY, STATE_DIRECTORY, format_commit_name
from scigram.storage.sync_state import Entry, SyncState


def create_commit(
    bucket: Bucket, root: Path, sync_state: SyncState, changes: dict[str, Entry], row: int
) -> None:
    """Upload the next commit, with `changes` and the journal's results up to `row`.

    A commit's number can be used only once, which stops a run that has lost its lease.
    """
    name = _get_next_commit_name(sync_state)
    with TemporaryDirectory(dir=root / STATE_DIRECTORY) as directory:
        file = Path(directory, "commit")
        sync_state.write_commit(
            file, ((path, entry.sha256) for path, entry in changes.items()), row
        )
        sha256 = compute_file_digest(file)
        sync_state.add_pending_commit(sha256, changes, row)
        for delay in [*RETRY_DELAYS, None]:
            try:
                bucket.upload_file(file, name, mode="create")
            except UserError:
                # After a lost response the commit exists, and the client's own retry gets a 412.
                # After a 409 it does not exist, and S3 asks for another attempt.
                if confirm_pending_commit(bucket, root, sync_state) == sha256:
                    return
                if delay is None or bucket.get_etag(name):
                    require_no_newer_commit(bucket, sync_state)
                    raise
                time.sleep(delay)
            else:
                sync_state.confirm_commit(sha256, bucket.get_etag(name))
                return


def confirm_pending_commit(bucket: Bucket, root: Path, sync_state: SyncState) -> str | None:
    """Record the bucket's next commit in `ledger` if this working copy uploaded it.

    Return its SHA-256 in that case, and otherwise None.
    """
    pending_digests = sync_state.get_pending_digests()
    if not pending_digests:
        return None
    name = _get_next_commit_name(sync_state)
    with TemporaryDirectory(dir=root / STATE_DIRECTORY) as directory:
        file = Path(directory, "commit")
        sha256 = compute_file_digest(file) if bucket.download_file(name, file) else None
    if sha256 is None or sha256 not in pending_digests:
        return None
    sync_state.confirm_commit(sha256, bucket.get_etag(name))
    return sha256


def require_no_newer_commit(bucket: Bucket, sync_state: SyncState) -> None:
    if bucket.get_etag(_get_next_commit_name(sync_state)):
        raise UserError(f"Another run has changed {bucket.url} while this one was silent.")


def _get_next_commit_name(sync_state: SyncState) -> str:
    return f"{COMMITS_DIRECTORY}/{format_commit_name(sync_state.get_position().commits + 1)}"
