"""Disk usage."""

from pathlib import Path


def measure_disk_usage(path: Path) -> int:
    """Return the bytes of a file, or of all files in a directory. Links are not followed."""
    files = path.rglob("*") if path.is_dir() and not path.is_symlink() else [path]
    return sum(file.lstat().st_size for file in files if file.is_file())
