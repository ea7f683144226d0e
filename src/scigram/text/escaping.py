"""Escaping of text for the formats of an export: JSON, Markdown and CSV."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic_core import to_json

from scigram.core.redaction import has_credentials

# Positions at which a spreadsheet parses a formula. In many locales it splits cells at semicolons
# and ignores the quotes of a comma-separated file. The review page uses this pattern too.
FORMULA_START = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=\s*[=+@-])")
_FORMULA_SIGN = re.compile(r"^\s*[=+@-]|[;\t\r\n]")


def encode_json_line(record: Any) -> bytes:
    """Return `record` as ASCII JSON, since LLaVA opens files in the system's encoding."""
    return to_json(record, ensure_ascii=True)


def escape_markdown(value: Any) -> str:
    """Return `value` as one line of Markdown that renders literally, also in a table cell."""
    return re.sub(r"[\\`*_\[\]<>|&~$!#]|:(?=//)", r"\\\g<0>", " ".join(str(value).split()))


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[str | None]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows([_escape_formula(cell or "") for cell in row] for row in rows)


def _escape_formula(cell: str) -> str:
    if not _FORMULA_SIGN.search(cell):
        return cell
    if get_public_url(cell):  # percent-encoding keeps the URL valid, unlike a quote
        cell = re.sub(r"(?<=;)[=+@-]", lambda sign: f"%{ord(sign[0]):X}", cell)
    return FORMULA_START.sub("'", cell)


def get_public_url(url: str | None) -> str | None:
    """Return `url` if it may be published: None for a local path, or a URL with credentials."""
    try:
        parts = urlsplit(url or "")
    except ValueError:
        return None
    return url if url and parts.scheme in ("http", "https") and not has_credentials(url) else None
