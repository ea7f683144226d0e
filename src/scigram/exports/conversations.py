"""LLaVA's JSON, and LLaMA-Factory's, which has the same turns."""

import json
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path

from scigram.exports.release import Release, Row, get_metadata
from scigram.protocols.models import normalize_images
from scigram.text.control_tokens import escape_control_tokens
from scigram.text.escaping import encode_json_line


def write_llava(release: Release, images: Mapping[str, str], export: Path) -> None:
    held_out = [part for part in release.list_parts() if part.split == "test"]
    for part in [*(release.get_part(subset, "train") for subset in release.subsets), *held_out]:
        records = (
            _build_record(row, _build_llava_image_field(row, images)) for row in part.iter_rows()
        )
        _write_json_array(export / "llava" / part.get_filename(".json"), records)


def _build_llava_image_field(row: Row, images: Mapping[str, str]) -> Row:
    """Return the `image` field: a path, or a list for LLaVA-NeXT. LLaVA fails on a null value."""
    image = row["image"]
    if not image:
        return {}
    if isinstance(image, str):
        return {"image": images[image]}
    return {"image": [images[sha256] for sha256 in image]}


def write_llamafactory(release: Release, images: Mapping[str, str], export: Path) -> None:
    directory = export / "llamafactory"
    directory.mkdir()
    datasets = {}
    for part in release.list_parts():
        records = (
            # LLaMA-Factory resolves image paths against `dataset_dir`, this directory.
            _build_record(
                row, {"images": [f"../{images[image]}" for image in normalize_images(row["image"])]}
            )
            for row in part.iter_rows()
        )
        _write_json_array(directory / part.get_filename(".json"), records)
        datasets[f"scigram_{part.subset}" + ("_test" if part.split == "test" else "")] = {
            "file_name": part.get_filename(".json"),
            "formatting": "sharegpt",
            "columns": {"messages": "conversations", "images": "images"},
        }
    (directory / "dataset_info.json").write_text(json.dumps(datasets, indent=2) + "\n")


def _build_record(row: Row, image_fields: Row) -> Row:
    marker = "<image>\n" * len(normalize_images(row["image"]))
    turns = [
        {"from": "human", "value": marker + escape_control_tokens(row["prompt"])},
        {"from": "gpt", "value": escape_control_tokens(row["reply"])},
    ]
    return {
        "id": row["instruction_id"],
        **image_fields,
        "conversations": turns,
        **get_metadata(row),
    }


def read_first_records(path: Path, count: int) -> list[Row]:
    """Return up to `count` records of an exported file, without reading the rest of it."""
    with path.open("rb") as file:
        lines = (line for line in file if line.startswith(b"{"))  # one record per line
        return [json.loads(line.rstrip(b",\n")) for line in islice(lines, count)]


def _write_json_array(path: Path, records: Iterable[Row]) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("wb", buffering=2**20) as file:
        file.write(b"[")
        for index, record in enumerate(records):
            file.write((b",\n" if index else b"\n") + encode_json_line(record))
        file.write(b"\n]\n")
