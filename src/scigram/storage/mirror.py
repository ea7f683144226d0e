"""Keeps a working copy and its bucket synchronized during a run."""

import logging
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from threading import Event, Lock, Thread

from scigram.core.errors import UserError
from scigram.core.files import write_atomically
from scigram.core.hashing import compute_digest
from scigram.storage.bucket import Bucket
from scigram.storage.commits import confirm_pending_commit, create_commit
from scigram.storage.journal import JOURNAL_FILE
from scigram.storage.layout import STATE_DIRECTORY
from scigram.storage.lease import LEASE_SECONDS, Lease
from scigram.storage.pull import pull_commits
from scigram.storage.push import Push
from scigram.storage.sync_state import SyncState

logger = logging.getLogger(__name__)

PUSH_SECONDS = 2
IDLE_TIME_FACTOR = 5  # a large working copy is slow to scan, so it is scanned less often

active_mirrors: dict[Path, Mirror] = {}  # by working copy


class Mirror:
    """The caller holds the working copy's own lock."""

    def __init__(self, url: str, root: Path) -> None:
        self.bucket, self.root = Bucket(url), root
        self._lease = Lease(self.bucket, _get_holder_id(root))
        self._push_lock = Lock()
        self.pruned_paths: set[str] = set()  # relative to `root`

    def pull_changes(self) -> None:
        with self._open_sync_state() as sync_state:
            pull_commits(self.bucket, self.root, sync_state)

    def push_changes(self) -> None:
        with self._push_lock, self._open_sync_state() as sync_state:
            confirm_pending_commit(self.bucket, self.root, sync_state)
            Push(self.bucket, self._lease, self.root, sync_state, self.pruned_paths).send_changes()

    @contextmanager
    def keep_root_synchronized(self) -> Iterator[None]:
        """Acquire the lease, pull, and push every few seconds and on exit, even after an error."""
        with ExitStack() as stack:
            self._lease.acquire_or_renew()
            stack.callback(self._release_lease)
            stack.enter_context(
                _run_task_periodically(self._lease.acquire_or_renew, LEASE_SECONDS / 8)
            )
            self.pull_changes()
            self._initialize_bucket()
            active_mirrors[self.root] = self
            stack.callback(active_mirrors.pop, self.root)
            stack.push(self._push_on_exit)
            stack.enter_context(
                _run_task_periodically(self.push_changes, PUSH_SECONDS, IDLE_TIME_FACTOR)
            )
            yield

    def _initialize_bucket(self) -> None:
        """Create an empty first commit, unless the prefix holds objects that it would overwrite."""
        with self._open_sync_state() as sync_state:
            if sync_state.get_position().commits:
                return
            names = self.bucket.list_directory("")
            foreign_names = sorted(name for name in names if name[:2].isdigit() and name > "02")
            if foreign_names:
                raise UserError(
                    f"{self.bucket.url} holds {foreign_names[0]}, which no run has put there. "
                    "Choose an empty prefix. To move a local `data_root` there, set "
                    "`working_copy` to it."
                )
            create_commit(self.bucket, self.root, sync_state, {}, 0)

    def _push_on_exit(self, _: object, error: BaseException | None, __: object) -> None:
        try:
            self.push_changes()
        except UserError as failure:
            message = f"{failure.message} All is kept in {self.root}; the next run here sends it."
            if error is None:
                raise UserError(message) from failure
            logger.warning(message)
        else:
            logger.info("%s holds all that is in %s", self.bucket.url, self.root)

    def _release_lease(self) -> None:
        with suppress(UserError):  # the lease then expires
            self._lease.release()

    def _open_sync_state(self) -> closing[SyncState]:
        return closing(SyncState(self.root / JOURNAL_FILE))


def allow_remote_deletion(data_root: Path, path: Path) -> None:
    """If `data_root` is a working copy, let the deletion of `path` propagate to its bucket."""
    if data_root in active_mirrors and path.is_relative_to(data_root):
        active_mirrors[data_root].pruned_paths.add(path.relative_to(data_root).as_posix())


def _get_holder_id(root: Path) -> str:
    """Return a unique id of the working copy.

    Two containers may share a host name and a path, and a directory may be copied.
    """
    file = root / STATE_DIRECTORY / "id"
    if not file.exists():
        with write_atomically(file) as staging_path:
            staging_path.write_text(uuid.uuid4().hex)
    return compute_digest(file.read_text(), str(root))


@contextmanager
def _run_task_periodically(
    action: Callable[[], None], interval: float, idle_time_factor: float = 0
) -> Iterator[None]:
    """Call `action` in a background thread. A UserError is only logged, as it may be transient."""
    stop = Event()

    def run_loop() -> None:
        cpu_seconds = 0.0
        while not stop.wait(max(interval, idle_time_factor * cpu_seconds)):
            start_time = time.thread_time()
            try:
                action()
            except UserError as failure:
                logger.warning("%s The run continues in its working copy.", failure.message)
            cpu_seconds = time.thread_time() - start_time

    thread = Thread(target=run_loop, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
