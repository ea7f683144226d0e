"""List a directory's lesson files in reading order, and infer their subjects."""

import re
from collections.abc import Collection
from pathlib import Path

from scigram.core.errors import UserError
from scigram.readers.files import walk_files

# Each suffix's module in this package has `read_lessons(path) -> list[Lesson]`.
READERS = {
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".txt", ".text"), "plain_text"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".cnxml", ".xml"), "cnxml"),
    **dict.fromkeys((".csv", ".tsv", ".jsonl", ".ndjson"), "topic_table"),
    ".json": "tqa",
    ".pdf": "pdf",
}
FORMATS = "Markdown, text, HTML, CNXML, PDF, TQA JSON, or a CSV, TSV or JSONL table of topics"

_UNSUPPORTED_SUFFIXES = (
    ".doc",
    ".docx",
    ".odt",
    ".rtf",
    ".epub",
    ".pptx",
    ".tex",
    ".rst",
    ".qmd",
    ".mdx",
)
_README = re.compile(r"read[-_ ]?me", re.IGNORECASE)


def list_curriculum_files(path: Path, other_inputs: Collection[Path] = ()) -> list[Path]:
    """Return the files that may be lessons, in reading order. None of them is opened.

    `other_inputs` are resolved paths of files or directories, which a directory may contain.
    """
    if not path.exists():
        raise UserError(f"{path}: no such file or directory. Check the curriculum's path.")
    if path.is_dir():
        return _list_files_with_suffixes(path, READERS, other_inputs)
    if path.suffix.lower() not in READERS:
        raise UserError(f"{path}: unsupported file type. Save it as {FORMATS}.")
    return [path]


def find_unsupported_documents(path: Path, other_inputs: Collection[Path] = ()) -> list[Path]:
    """Return the documents in an unsupported format that have no copy in a supported one."""
    supported_stems = {file.with_suffix("") for file in list_curriculum_files(path, other_inputs)}
    documents = _list_files_with_suffixes(path, _UNSUPPORTED_SUFFIXES, other_inputs)
    return [
        file
        for file in documents
        if file.with_suffix("") not in supported_stems and not _README.match(file.stem)
    ]


def infer_directory_subjects(sources: list[Path]) -> dict[Path, str]:
    """Return the top-level directory of each of `sources`, if these directories are subjects."""
    directories = {source: source.parts[0] for source in sources if len(source.parts) > 1}
    if len(set(directories.values())) < 2 or all(map(_is_in_lesson_directory, directories)):
        return {}
    return directories


def _is_in_lesson_directory(source: Path) -> bool:
    """Return True if the directory of `source` is one lesson or chapter, and not a subject."""
    directory = source.parts[0].lower()
    is_numbered = re.fullmatch(
        r"(m|ch|chapter|module|lesson|section|unit|week)?[-_ ]?\d+", directory
    )
    is_index_file = len(source.parts) == 2 and source.stem.lower() in ("index", "readme")
    return bool(is_numbered) or is_index_file


def _is_skipped_directory(directory: Path) -> bool:
    page = directory.name.removesuffix("_files")  # a browser's directory of page assets
    is_assets = page != directory.name and any(
        (directory.parent / f"{page}{suffix}").exists() for suffix in (".html", ".htm")
    )
    return is_assets or directory.name == "node_modules"


def _list_files_with_suffixes(
    root: Path, suffixes: Collection[str], other_inputs: Collection[Path]
) -> list[Path]:
    files = walk_files(
        root,
        lambda directory: _is_skipped_directory(directory) or directory.resolve() in other_inputs,
    )
    files = (file for file in files if file.suffix.lower() in suffixes)
    lessons = (file for file in files if file.resolve() not in other_inputs)
    return sorted(lessons, key=lambda file: _build_natural_sort_key(file.relative_to(root)))


def _build_natural_sort_key(path: Path) -> tuple[list[list[str | int]], str]:
    """Return a sort key that orders ch2 before ch10."""
    tokens = (re.split(r"(\d+)", part.lower()) for part in path.with_suffix("").parts)
    return [[int(token) if token.isdecimal() else token for token in part] for part in tokens], str(
        path
    )
