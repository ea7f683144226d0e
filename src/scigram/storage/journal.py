"""The persistent cache of every computed result, from which a run resumes."""

import sqlite3
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from scigram.core.errors import UserError

JOURNAL_FILE = "02_intermediate/journal.sqlite"
FORMAT_VERSION = 1
KEYS_PER_QUERY = 900  # under the oldest SQLite limit on bound variables
SCHEMA = f"""
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, result BLOB NOT NULL);
    PRAGMA user_version = {FORMAT_VERSION};
"""
# Keys are random, so each result changes a page of the index. With 64 MB of cache and 200 MB of
# log, several changes share one write to the file.
TUNING = """
    PRAGMA synchronous = NORMAL;
    PRAGMA cache_size = -64000;
    PRAGMA wal_autocheckpoint = 50000;
"""

Batch = Mapping[str, bytes]  # results by key


class Journal:
    """A SQLite table from request key to result. A write is one transaction."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(path, timeout=60)
        try:
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            self._db.executescript(TUNING)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                raise
            raise UserError(
                f"{path} is damaged ({error}). Restore it from a backup, or move it away: the "
                "tables stay, and a node that runs again then repeats its requests."
            ) from error
        if version > FORMAT_VERSION:
            raise UserError(f"{path} was written by a newer scigram. Upgrade scigram to use it.")
        if not version:
            self._db.executescript(SCHEMA)

    def read_results(self, keys: Sequence[str]) -> dict[str, bytes]:
        results: dict[str, bytes] = {}
        for start in range(0, len(keys), KEYS_PER_QUERY):
            chunk = keys[start : start + KEYS_PER_QUERY]
            placeholders = ",".join("?" * len(chunk))
            results.update(
                self._db.execute(f"SELECT * FROM results WHERE key IN ({placeholders})", chunk)
            )
        return results

    def write_results(self, results: Batch) -> None:
        with self._db:
            self._db.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", results.items())

    def setdefault(self, key: str, compute_value: Callable[[], bytes]) -> bytes:
        """Return the value of `key`, after writing `compute_value()` if it has none."""
        results = self.read_results([key])
        if key not in results:
            results[key] = compute_value()
            self.write_results(results)
        return results[key]

    def close(self) -> None:
        self._db.close()
