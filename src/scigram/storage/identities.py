"""Keeps journal keys the same when files move, and makes them differ when code changes.

A service's identity names local files by path and change time, and omits its code. Its content
identity has digests of both instead. The journal records the first identity seen with each content
identity, and keys are built from that one. It records digests only, as settings may hold secrets.
"""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from scigram.core.hashing import compute_digest, compute_file_digest, compute_stat_digest
from scigram.storage.journal import JOURNAL_FILE, Journal


def resolve_digest(data_root: Path, identity_digest: str, content_digest: str) -> str:
    """Return the digest that represents `content_digest` in the keys of `data_root`."""
    if content_digest == identity_digest:
        return identity_digest
    with closing(Journal(data_root / JOURNAL_FILE)) as journal:
        first_content = journal.setdefault(
            compute_digest("content of", identity_digest), content_digest.encode
        )
        # After an edit of the code, `identity_digest` is unchanged but names the earlier results.
        candidate = identity_digest if first_content.decode() == content_digest else content_digest
        return journal.setdefault(
            compute_digest("identity of", content_digest), candidate.encode
        ).decode()


def compute_files_digest(data_root: Path, paths: Iterable[Path]) -> str:
    """Return a digest of the files' names and contents, which are read only when they change."""
    files = sorted(paths)

    def read_files() -> bytes:
        return compute_digest([(file.name, compute_file_digest(file)) for file in files]).encode()

    with closing(Journal(data_root / JOURNAL_FILE)) as journal:
        return journal.setdefault(
            compute_digest("files of", compute_stat_digest(files)), read_files
        ).decode()


def compute_model_digest(data_root: Path, directory: Path) -> str:
    """Return the content digest of a model directory, without its hidden files."""
    return compute_files_digest(data_root, list_model_files(directory))


def list_model_files(directory: Path) -> list[Path]:
    return sorted(path for path in directory.glob("[!.]*") if path.is_file())
