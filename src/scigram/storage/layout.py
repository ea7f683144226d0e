"""Which files of a working copy belong in the bucket, and which of them change together."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR, S_ISREG

from scigram.storage.images import IMAGE_STORE_DIRECTORY
from scigram.storage.journal import JOURNAL_FILE
from scigram.storage.model_manifest import MANIFEST_FILE

STATE_DIRECTORY = ".s3"  # marks a working copy
COMMITS_DIRECTORY = ".scigram/commits"
COMPLETION_FILE = "lineage.json"  # marks its directory as complete
WORKSPACE_SUFFIX = ".unfinished"  # of the directory that holds a stage's checkpoint
# The journal is synchronized through the commits. The others are specific to this machine.
LOCAL_ONLY = (
    *(JOURNAL_FILE, "02_intermediate/features/", "02_intermediate/vllm"),
    "06_models/invitation.json",
)


def is_working_copy(data_root: Path) -> bool:
    return (data_root / STATE_DIRECTORY).is_dir()


def format_commit_name(number: int) -> str:
    return f"{number:09}.sqlite"


def get_unit(name: str) -> str:
    """Return the unit of `name`: a table, a model, the export, the report or a single image."""
    return name if name.startswith(IMAGE_STORE_DIRECTORY) else "/".join(name.split("/")[:2])


def is_corrupt_image(name: str, sha256: str) -> bool:
    """Return True if `name` is in the image store, and is not named after its content `sha256`."""
    return name.startswith(IMAGE_STORE_DIRECTORY) and not name.endswith(sha256)


def scan_file_stamps(root: Path, name: str = "") -> dict[str, str]:
    """Return the size and mtime of each file at or under `name`, except staging and lock files."""
    return dict(_walk_files(str(root), name))


def _walk_files(root: str, name: str) -> Iterator[tuple[str, str]]:
    with suppress(FileNotFoundError):  # the run writes concurrently
        path = f"{root}/{name}"
        stat = os.stat(path)  # noqa: PTH116 (a Path is slow to construct)
        if S_ISREG(stat.st_mode):
            yield name, f"{stat.st_size} {stat.st_mtime_ns}"
        elif S_ISDIR(stat.st_mode):
            for child in os.listdir(path):  # noqa: PTH208
                child_name = f"{name}/{child}".lstrip("/")
                is_hidden = child.startswith(".") and child != MANIFEST_FILE
                if not is_hidden and not f"{child_name}/".startswith(LOCAL_ONLY):
                    yield from _walk_files(root, child_name)
