"""Uploads a working copy's changes to the bucket, while the run continues to write."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

from scigram.core.errors import UserError
from scigram.core.hashing import compute_file_digest
from scigram.storage.bucket import Bucket, transfer_in_parallel
from scigram.storage.commits import create_commit, require_no_newer_commit
from scigram.storage.deletions import find_intended_deletions
from scigram.storage.layout import COMPLETION_FILE, get_unit, is_corrupt_image, scan_file_stamps
from scigram.storage.lease import Lease
from scigram.storage.sync_state import Entry, SyncState

DELETED = Entry(None, None)


class Push:
    """Files are uploaded first. The commit that lists them is one object, so it is atomic."""

    def __init__(
        self,
        bucket: Bucket,
        lease: Lease,
        root: Path,
        sync_state: SyncState,
        pruned_paths: Collection[str],
    ) -> None:
        self.bucket, self.lease, self.root, self.sync_state = bucket, lease, root, sync_state
        self.pruned_paths = pruned_paths
        self.row = sync_state.get_last_row()  # before the scan, as a result may name a stored image
        self.local = scan_file_stamps(root)
        self.saved = sync_state.get_entries()

    def send_changes(self) -> None:
        changes = self._find_changes()
        if not changes and self.row == self.sync_state.get_position().row:
            return
        self.lease.acquire_or_renew()
        require_no_newer_commit(self.bucket, self.sync_state)  # or its files would be overwritten
        upload_names = [
            name
            for name, entry in changes.items()
            if entry.sha256 not in (None, self._get_remote_digest(name))
        ]
        self._invalidate_units([name for name in upload_names if self._get_remote_digest(name)])
        for is_completion_file in (False, True):
            list(
                transfer_in_parallel(
                    self._upload_file,
                    (
                        name
                        for name in upload_names
                        if name.endswith(COMPLETION_FILE) == is_completion_file
                    ),
                )
            )
        changes = self._filter_stable_changes(changes)
        create_commit(self.bucket, self.root, self.sync_state, changes, self.row)
        list(
            transfer_in_parallel(
                self.bucket.delete_object, (name for name in changes if changes[name] == DELETED)
            )
        )

    def _find_changes(self) -> dict[str, Entry]:
        touched = [
            name
            for name, stamp in self.local.items()
            if not self._get_remote_digest(name) or self.saved[name].stamp != stamp
        ]
        deleted = find_intended_deletions(self.root, self.saved, self.local, self.pruned_paths)
        entries = zip(touched, transfer_in_parallel(self._build_entry, touched), strict=True)
        return dict.fromkeys(deleted, DELETED) | {name: entry for name, entry in entries if entry}

    def _get_remote_digest(self, name: str) -> str | None:
        """Return the SHA-256 of the file in the bucket, or None if it is not there."""
        return self.saved.get(name, DELETED).sha256

    def _build_entry(self, name: str) -> Entry | None:
        """Return None if the file was removed after the scan, or is a corrupt image."""
        try:
            sha256 = compute_file_digest(self.root / name)
        except FileNotFoundError:
            return None
        return None if is_corrupt_image(name, sha256) else Entry(sha256, self.local[name])

    def _invalidate_units(self, replaced: list[str]) -> None:
        """Mark a unit as incomplete while several of its objects are replaced.

        One object is replaced atomically, but several could be left partly old and partly new.
        """
        counts = Counter(map(get_unit, replaced))
        if names := [name for name in replaced if counts[get_unit(name)] > 1]:
            withdrawn = {name: Entry(None, self.saved[name].stamp) for name in names}
            create_commit(
                self.bucket,
                self.root,
                self.sync_state,
                withdrawn,
                self.sync_state.get_position().row,
            )
            for name in names:
                if name.endswith(COMPLETION_FILE):
                    self.bucket.delete_object(name)

    def _upload_file(self, name: str) -> None:
        try:
            self.bucket.upload_file(self.root / name, name)
        except UserError:
            if (self.root / name).exists():
                raise

    def _filter_stable_changes(self, changes: dict[str, Entry]) -> dict[str, Entry]:
        """Return `changes` without the units that changed since the scan, which the next push
        sends.
        """
        units = set(map(get_unit, changes))
        before = {(name, stamp) for name, stamp in self.local.items() if get_unit(name) in units}
        after = {item for unit in units for item in scan_file_stamps(self.root, unit).items()}
        unstable_units = {get_unit(name) for name, _ in before ^ after}
        return {
            name: entry for name, entry in changes.items() if get_unit(name) not in unstable_units
        }
