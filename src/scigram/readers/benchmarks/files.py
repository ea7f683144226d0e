"""Find a source's files, in a local directory or on the Hub."""

import re
from dataclasses import dataclass
from pathlib import Path

import huggingface_hub as hub

# Extracting a release's archive may add several directory levels.
_MAX_SEARCH_DEPTH = 4


@dataclass(frozen=True)
class HubFiles:
    repo: str
    patterns: tuple[str, ...]  # of the Parquet files of one split, one for each configuration

    def download_files(self, revision: str) -> list[Path]:
        """Return the files from the cache, or else from the Hub, or [] if they are unavailable."""
        for offline in (True, False):
            try:
                snapshot = hub.snapshot_download(
                    self.repo,
                    repo_type="dataset",
                    revision=revision,
                    allow_patterns=list(self.patterns),
                    local_files_only=offline,
                )
            except OSError, ValueError:
                continue
            if files := self.find_local_files(Path(snapshot)):
                return files
        return []

    def find_local_files(self, directory: Path) -> list[Path]:
        """Return the files in `directory`, or [] if any shard is missing."""
        shard_lists = [sorted(directory.glob(pattern)) for pattern in self.patterns]
        return (
            [file for files in shard_lists for file in files]
            if all(map(_has_all_shards, shard_lists))
            else []
        )


def _has_all_shards(shards: list[Path]) -> bool:
    total = re.search(r"-of-(\d+)", shards[0].name) if shards else None
    return len(shards) >= (int(total[1]) if total else 1)


def find_release_file(directory: Path, *patterns: str) -> Path:
    """Return the least deeply nested file in `directory` that matches one of `patterns`."""
    for depth in range(_MAX_SEARCH_DEPTH):
        for pattern in patterns:
            for path in sorted(directory.glob("*/" * depth + pattern)):
                if path.is_file():
                    return path
    raise MissingFileError(f"{directory} contains no {patterns[0]}")


class MissingFileError(Exception):
    """A release lacks a file. The caller adds the download instructions."""
