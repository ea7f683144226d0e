"""The synchronization state of a working copy, and the commits that carry its changes.

A commit is a small SQLite file with the journal's new results, and the SHA-256 of each file that
has changed (NULL if deleted). The state is stored in the journal's file, so that one transaction
applies a whole commit.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from scigram.core.errors import UserError
from scigram.storage.journal import Journal

FORMAT_VERSION = 1


class Entry(NamedTuple):
    sha256: str | None  # of the file in the bucket; None if it is not there
    stamp: str | None  # of the local file, when it was last synchronized
    is_behind: bool = False  # another machine has changed it since


class Position(NamedTuple):
    commits: int
    get_etag: str | None  # of the last one, to distinguish this bucket from any other
    row: int  # the journal's results up to this row are in the bucket


class SyncState(Journal):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._db.executescript(
            """
            CREATE TABLE IF NOT EXISTS s3_files (name TEXT PRIMARY KEY, sha256, stamp, behind);
            CREATE TABLE IF NOT EXISTS s3_position AS SELECT 0 AS commits, NULL AS etag, 0 AS row;
            CREATE TABLE IF NOT EXISTS s3_pending (sha256 TEXT PRIMARY KEY, changes, row);
            """
        )

    def get_position(self) -> Position:
        return Position(*self._db.execute("SELECT * FROM s3_position").fetchone())

    def get_last_row(self) -> int:
        return self._db.execute("SELECT ifnull(max(rowid), 0) FROM main.results").fetchone()[0]

    def get_entries(self) -> dict[str, Entry]:
        return {name: Entry(*rest) for name, *rest in self._db.execute("SELECT * FROM s3_files")}

    def record_entries(
        self, entries: Mapping[str, Entry], position: Position | None = None
    ) -> None:
        with self._db:
            rows = ((name, *entry) for name, entry in entries.items())
            self._db.executemany("INSERT OR REPLACE INTO s3_files VALUES (?, ?, ?, ?)", rows)
            self._db.execute("DELETE FROM s3_files WHERE sha256 IS NULL AND stamp IS NULL")
            if position:
                self._set_position(position)

    def write_commit(self, path: Path, files: Iterable[tuple[str, str | None]], row: int) -> None:
        with self._attach_database(path):
            self._db.execute(f"PRAGMA other.user_version = {FORMAT_VERSION}")
            self._db.execute(
                "CREATE TABLE other.results AS "
                "SELECT * FROM main.results WHERE rowid > ? AND rowid <= ?",
                (self.get_position().row, row),
            )
            self._db.execute("CREATE TABLE other.files (name, sha256)")
            self._db.executemany("INSERT INTO other.files VALUES (?, ?)", files)

    def add_pending_commit(self, sha256: str, changes: Mapping[str, Entry], row: int) -> None:
        """Store a commit before its upload, so that it can be recognized in the bucket later."""
        with self._db:
            values = (sha256, json.dumps(changes), row)
            self._db.execute("INSERT OR REPLACE INTO s3_pending VALUES (?, ?, ?)", values)

    def get_pending_digests(self) -> set[str]:
        return {sha256 for (sha256,) in self._db.execute("SELECT sha256 FROM s3_pending")}

    def confirm_commit(self, sha256: str, etag: str | None) -> None:
        """Record that the pending commit `sha256` is the bucket's next one."""
        query = "SELECT changes, row FROM s3_pending WHERE sha256 = ?"
        changes, row = self._db.execute(query, (sha256,)).fetchone()
        entries = {name: Entry(*fields) for name, fields in json.loads(changes).items()}
        self.record_entries(entries, Position(self.get_position().commits + 1, etag, row))

    def apply_commit(self, path: Path, etag: str | None) -> None:
        before = self.get_position()
        all_sent = before.row == self.get_last_row()
        with self._attach_database(path):
            if self._db.execute("PRAGMA other.user_version").fetchone()[0] > FORMAT_VERSION:
                raise UserError("The bucket was written by a newer scigram. Upgrade to use it.")
            self._db.execute("INSERT OR REPLACE INTO main.results SELECT * FROM other.results")
            self._db.execute(
                "INSERT INTO s3_files SELECT name, sha256, NULL, 1 FROM other.files WHERE true "
                "ON CONFLICT DO UPDATE SET sha256 = excluded.sha256, behind = 1"
            )
            row = self.get_last_row() if all_sent else before.row
            self._set_position(Position(before.commits + 1, etag, row))

    def _set_position(self, position: Position) -> None:
        self._db.execute("UPDATE s3_position SET commits = ?, etag = ?, row = ?", position)
        self._db.execute("DELETE FROM s3_pending")  # their commit number is now taken

    @contextmanager
    def _attach_database(self, path: Path) -> Iterator[None]:
        self._db.execute("ATTACH ? AS other", (str(path),))
        try:
            with self._db:
                yield
        finally:
            self._db.execute("DETACH other")
