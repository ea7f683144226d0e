"""Parquet with embedded images, in TRL's prompt and completion layout."""

import json
from collections.abc import Iterator, Mapping
from itertools import chain, count, groupby
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from scigram.exports.release import METADATA_COLUMNS, Part, Release, Row
from scigram.protocols.models import normalize_images
from scigram.text.control_tokens import escape_control_tokens

GROUP_ROWS = 1_000
GROUP_BYTES = 32 * 2**20
SHARD_BYTES = 500 * 2**20

_CONTENT = pa.list_(pa.struct({"type": pa.string(), "text": pa.string()}))
_TURNS = pa.list_(pa.struct({"role": pa.string(), "content": _CONTENT}))
_SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "kind": pa.string(),
        "split": pa.string(),  # a subset's directory has the files of both splits
        "images": pa.list_(pa.struct({"bytes": pa.binary(), "path": pa.string()})),
        "prompt": _TURNS,
        "completion": _TURNS,
        **dict.fromkeys(METADATA_COLUMNS, pa.string()),
        "is_counterfactual": pa.bool_(),
    },
    # This makes `datasets` decode the images.
    metadata={"huggingface": json.dumps({"info": {"features": {"images": [{"_type": "Image"}]}}})},
)


class Example(NamedTuple):
    """A row of the schema. Its structs are tuples, which Arrow converts faster than dicts."""

    id: str
    kind: str
    split: str
    images: list[tuple[bytes, str]]
    prompt: list[Any]
    completion: list[Any]
    task: str | None
    group: str | None
    origin: str | None
    content: str | None
    is_counterfactual: bool | None


def get_shard_pattern(part: Part) -> str:
    return f"huggingface/{part.subset}/{part.split}-*.parquet"


def write_huggingface(release: Release, images: Mapping[str, str], export: Path) -> None:
    for part in release.list_parts():
        groups = _split_row_groups(_iter_examples(part, images, export))
        for shard_index, first_group in zip(count(), groups):  # all shards consume one iterator
            path = export / get_shard_pattern(part).replace("*", f"{shard_index:05}")
            _write_shard(path, chain([first_group], groups))


def _write_shard(path: Path, groups: Iterator[list[Example]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # With a dictionary this large, an image is stored once however many rows contain it.
    settings = {"dictionary_pagesize_limit": 4 * GROUP_BYTES, "write_statistics": False}
    with pq.ParquetWriter(path, _SCHEMA, **settings) as writer:
        for group in groups:
            writer.write_table(pa.table(list(zip(*group, strict=True)), schema=_SCHEMA))
            if path.stat().st_size >= SHARD_BYTES:
                return


def _split_row_groups(examples: Iterator[Example]) -> Iterator[list[Example]]:
    group: list[Example] = []
    size = 0
    for example in examples:
        group.append(example)
        size += sum(len(data) for data, _ in example.images)
        if size >= GROUP_BYTES or len(group) >= GROUP_ROWS:
            yield group
            group, size = [], 0
    if group:
        yield group


def _iter_examples(part: Part, images: Mapping[str, str], export: Path) -> Iterator[Example]:
    for batch in part.iter_batches():
        for hashes, rows in groupby(sorted(batch, key=_get_image_hashes), _get_image_hashes):
            image_files = [_read_image(export, images[image]) for image in hashes]
            yield from (_build_example(row, image_files) for row in rows)


def _get_image_hashes(row: Row) -> tuple[str, ...]:
    return normalize_images(row["image"])


def _read_image(export: Path, name: str) -> tuple[bytes, str]:
    return (export / name).read_bytes(), name.rpartition("/")[2]


def _build_example(row: Row, image_files: list[tuple[bytes, str]]) -> Example:
    prompt = [*[("image", None)] * len(image_files), ("text", escape_control_tokens(row["prompt"]))]
    response = [("text", escape_control_tokens(row["reply"]))]
    turns = [("user", prompt)], [("assistant", response)]
    metadata = map(row.get, METADATA_COLUMNS)
    return Example(row["instruction_id"], row["kind"], row["split"], image_files, *turns, *metadata)
