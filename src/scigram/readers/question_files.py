"""Find the user's question files, and name each as a source."""

from collections.abc import Collection, Sequence
from pathlib import Path

from scigram.core.errors import UserError

QUESTION_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")
QUESTIONS_STEM = "questions"  # a file of this name stands for its directory


def find_question_files(
    paths: Sequence[Path], default_name: str, reserved_names: Collection[str]
) -> dict[str, Path]:
    """Return the question files at `paths` by name. A lone file is named `default_name`.

    A name in `reserved_names` gets `default_name` as a prefix.
    """
    if len(paths) == 1 and not paths[0].is_dir():
        return {default_name: paths[0]}
    files: dict[str, Path] = {}
    for file in (file for path in paths for file in _list_question_files(path)):
        name = file.parent.name if file.stem == QUESTIONS_STEM else file.stem
        name = f"{default_name}_{name}" if name in reserved_names else name
        if files.setdefault(name, file) != file:
            raise UserError(
                f"{files[name]} and {file} would both be named `{name}`. Rename one of them."
            )
    return files


def _list_question_files(path: Path) -> list[Path]:
    """Return a directory's `questions` file, or else its tables and its subdirectories' ones."""
    if not path.is_dir():
        return [path]
    files = _find_tables(path, f"{QUESTIONS_STEM}.*") or [
        *_find_tables(path, "[!.]*"),
        *_find_tables(path, f"[!.]*/{QUESTIONS_STEM}.*"),
    ]
    if not files:
        raise UserError(
            f"{path}: contains no question file. Add one such as {QUESTIONS_STEM}.jsonl or "
            f"{QUESTIONS_STEM}.csv, or give the path of a file."
        )
    return files


def _find_tables(directory: Path, pattern: str) -> list[Path]:
    files = directory.glob(pattern)
    return sorted(file for file in files if file.suffix.lower() in QUESTION_SUFFIXES)
