"""List the files of a directory that are papers."""

import re
from pathlib import Path

from scigram.core.errors import UserError
from scigram.readers.files import walk_files

_MINERU_OUTPUT = re.compile(r"(?:(.+)_)?content_list\.json|structured_content\.json")
# MinerU saves a copy of the paper and layout visualizations next to its output.
_MINERU_PDF_SUFFIXES = ("", "_origin", "_layout", "_span", "_spans")
_PATH_HINT = "Set `papers` to a PDF, or to a directory of PDFs or of MinerU's output."


def list_paper_files(path: Path | None) -> list[Path]:
    """Return the papers at `path`.

    MinerU's output replaces the PDF of the same name in its directory or in an ancestor.
    """
    if path is None:
        return []
    if not path.exists():
        raise UserError(f"{path}: no such file or directory. {_PATH_HINT}")
    files = sorted(filter(_is_paper, walk_files(path) if path.is_dir() else [path]))
    if not files:
        raise UserError(f"{path}: no paper found. {_PATH_HINT}")
    replaced = {
        pdf for file in files if is_mineru_output(file) for pdf in _list_replaced_pdfs(file)
    }
    return [file for file in files if file.with_suffix(file.suffix.lower()) not in replaced]


def is_mineru_output(file: Path) -> bool:
    return bool(_MINERU_OUTPUT.fullmatch(file.name))


def _is_paper(file: Path) -> bool:
    return file.suffix.lower() == ".pdf" or is_mineru_output(file)


def _list_replaced_pdfs(output: Path) -> list[Path]:
    name = _MINERU_OUTPUT.sub(r"\1", output.name) or output.parent.name
    siblings = [output.with_name(f"{name}{suffix}.pdf") for suffix in _MINERU_PDF_SUFFIXES]
    return siblings + [directory / f"{name}.pdf" for directory in output.parents]


def list_mineru_images(file: Path) -> list[Path]:
    return sorted((file.parent / "images").glob("*")) if is_mineru_output(file) else []
