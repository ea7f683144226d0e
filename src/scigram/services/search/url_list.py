"""A file of image URLs, such as a dataset that was published without its images."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import Field

from scigram.core.errors import UserError
from scigram.core.hashing import compute_file_digest
from scigram.protocols.web import NO_QUERY
from scigram.readers.files import read_text
from scigram.readers.tables import Row, normalize_column_names, read_rows
from scigram.services.search.hits import build_hits_table
from scigram.services.search.licenses import normalize_license
from scigram.services.search.source import Source, is_http_url

COLUMNS = {
    "url": r"(image|img)_?(url|link)|urls|link|uri",
    "sha256": r"(image_|expected_)?sha_?256(_?sum|_hash)?",
    "license": r"licen[cs]e(_name|_id|_url)?",
    "author": r"creator|artist|credit",
    "page": r"(page|source|landing|foreign_landing)_?url|source_page",
    "title": r"caption|name|alt|alt_text",
}


class UrlList(Source):
    """Returns every row of the file, regardless of the queries."""

    path: Path = Field(exclude=True)

    def identity(self) -> dict[str, Any]:
        return {**super().identity(), "content": compute_file_digest(self._resolve_path())}

    def fetch_tables(self, queries: Sequence[str], limit: int) -> Iterator[pa.Table]:
        hits = [
            _parse_hit(row) for row in _read_url_rows(self._resolve_path()) if row.get_text("url")
        ]
        if not any(is_http_url(hit["url"]) for hit in hits):
            raise UserError(f"{self.path}: holds no http or https URL. List one on each row.")
        columns = {name: [hit[name] for hit in hits] for name in hits[0]}
        rank = np.arange(len(hits))
        yield build_hits_table({**columns, "query": np.full_like(rank, NO_QUERY), "rank": rank})

    def _resolve_path(self) -> Path:
        if not self.path.expanduser().is_file():
            raise UserError(f"The URL list {self.path} is not a file. Fix `path` in the catalog.")
        return self.path.expanduser()


def _read_url_rows(path: Path) -> Iterator[Row]:
    if path.suffix.lower() in (".parquet", ".pq"):
        yield from _read_parquet_rows(path)
    elif lines := _read_url_lines(path):
        yield from (Row(str(path), {"url": line}) for line in lines)
    else:
        yield from read_rows(path, COLUMNS, {"url"})


def _read_url_lines(path: Path) -> list[str]:
    """Return the URLs of a file with one on each line below any heading, or [] for a table."""
    lines = [line.strip().strip('"') for line in read_text(path).split("\n")]
    lines = [line for line in lines if line and not line.startswith("#")]
    heading = list(takewhile(lambda line: not is_http_url(line), lines))
    urls = lines[len(heading) :]
    if not urls or any(re.search(r"[,;|\t]|://", line) for line in heading):
        return []
    separators = "\t" if heading or path.suffix.lower() == ".txt" else "[,;\t]"
    if re.search(separators, urls[0]):
        raise UserError(f"{path}: has columns but no header. Add one, such as `url,sha256`.")
    return urls


def _read_parquet_rows(path: Path) -> Iterator[Row]:
    try:
        file = pq.ParquetFile(path)
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{path}: is not a valid Parquet file. Copy it again.") from error
    stored = file.schema_arrow.names
    known = dict(zip(normalize_column_names(stored, COLUMNS), stored, strict=True))
    if "url" not in known:
        raise UserError(f"{path}: needs a column url, but has {', '.join(stored)}. Rename one.")
    selected = {name: known[name] for name in COLUMNS if name in known}
    table = file.read(list(selected.values())).rename_columns(list(selected))
    records = (record for batch in table.to_batches(10_000) for record in batch.to_pylist())
    for number, record in enumerate(records, 1):
        yield Row(f"{path}, row {number}", record)


def _parse_hit(row: Row) -> dict[str, str | None]:
    sha256 = row.get_text("sha256").lower().removeprefix("sha256:")
    if sha256 and not re.fullmatch(r"[0-9a-f]{64}", sha256):
        raise row.build_error(
            f"{sha256[:70]!r} is not a SHA-256 of 64 hex digits. Fix or clear it."
        )
    return {
        **{name: row.get_text(name) or None for name in ("url", "page", "title", "author")},
        "license": normalize_license(row.get_text("license")),
        "source": "url_list",
        "expected_sha256": sha256 or None,
    }
