"""A frozen encoder's features on disk, for later epochs, stages and runs."""

import io
import os
import shutil
from collections.abc import Collection
from pathlib import Path

import torch

from scigram.core.files import write_atomically
from scigram.modeling.chat_format import ImageTokens
from scigram.trainer.checksums import append_checksum, is_intact_archive
from scigram.trainer.encoder import EncodedImage
from scigram.trainer.job import FEATURES_DIRECTORY

FORMAT_VERSION = 1


class FeatureCache:
    """When full, evicts the files that this stage does not need, least recently used first.

    After that nothing is added: an epoch would evict each image before its next use.
    """

    def __init__(self, data_root: Path, encoder_fingerprint: str, max_bytes: float) -> None:
        self._directory = (
            data_root / FEATURES_DIRECTORY / f"{FORMAT_VERSION}-{encoder_fingerprint[:24]}"
        )
        self._max_bytes = max_bytes
        self._available_disk_bytes = shutil.disk_usage(data_root).free / 2  # half is for the model
        self._capacity = 0.0
        self._evictable_files: list[tuple[int, Path]] = []
        self.is_full = False

    def reserve_capacity(
        self, requested_images: Collection[str], rank: int = 0, process_count: int = 1
    ) -> None:
        """Reserve this rank's fraction of the free capacity and of the evictable files."""
        files = {path: path.stat() for path in self._directory.parent.glob("*/*")}
        unused_bytes = self._max_bytes - sum(stat.st_size for stat in files.values())
        self._capacity = min(unused_bytes, self._available_disk_bytes) / process_count
        evictable_paths = [
            path
            for path in files
            if path.parent != self._directory or path.name not in requested_images
        ]
        evictable_paths.sort(key=lambda path: (files[path].st_mtime_ns, path), reverse=True)
        self._evictable_files = [
            (files[path].st_size, path) for path in evictable_paths[rank::process_count]
        ]

    def load_features(self, image: str) -> EncodedImage | None:
        """Return the features of `image`, or None if its file is missing or corrupt."""
        path = self._directory / image
        try:
            if not is_intact_archive(path):
                self._capacity += path.stat().st_size
                path.unlink()
                return None
            saved = torch.load(path, mmap=True)
            os.utime(path)
        except OSError, RuntimeError:  # missing, or evicted by another process
            return None
        return EncodedImage(ImageTokens(*saved["tokens"]), saved["states"], saved["shapes"])

    def save_features(self, image: str, encoded: EncodedImage) -> None:
        content = io.BytesIO()
        torch.save({**encoded._asdict(), "tokens": tuple(encoded.tokens)}, content)
        append_checksum(content)
        size = content.tell()
        while self._capacity < size and self._evictable_files:
            freed_bytes, path = self._evictable_files.pop()
            path.unlink(missing_ok=True)
            self._capacity += freed_bytes
        self.is_full = self._capacity < size
        if not self.is_full:
            with write_atomically(self._directory / image, flush=False) as staging_path:
                staging_path.write_bytes(content.getbuffer())
            self._capacity -= size
