"""A release without image files: the text, and the URLs from which to download the images."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from scigram.core.tables import list_records
from scigram.exports.card import QUESTION_SOURCES, write_url_card
from scigram.exports.release import Release, Row, get_metadata
from scigram.text.escaping import encode_json_line, get_public_url, write_csv

LIST_COLUMNS = ("url", "sha256", "license", "author", "page")


def write_urls(release: Release, _images: Mapping[str, str], export: Path) -> None:
    directory = export / "urls"
    directory.mkdir()
    instructions = release.instructions
    diagrams = release.diagrams[release.diagrams["sha256"].isin(instructions["diagram"].dropna())]
    diagrams = diagrams[diagrams["url"].map(get_public_url).notna()]
    # An allowlist: the user's own questions may be confidential, as an exam is.
    is_public_question = instructions["kind"].isin(QUESTION_SOURCES) & instructions["image"].isna()
    # The URL of a counterfactual's `diagram` gives the original, for which its answers are wrong.
    is_original = instructions.reindex(columns=["is_counterfactual"])["is_counterfactual"].ne(True)
    has_url = instructions["diagram"].isin(diagrams["sha256"])
    is_publishable = is_public_question | (has_url & is_original)
    listed: list[Row] = [
        row | {"page": get_public_url(row["page"])} for row in list_records(diagrams)
    ]
    write_csv(
        directory / "images.csv",
        LIST_COLUMNS,
        ([row[column] for column in LIST_COLUMNS] for row in listed),
    )
    urls = {row["sha256"]: row["url"] for row in listed}
    for full_part in release.list_parts():
        part = replace(full_part, row_mask=full_part.row_mask & is_publishable)
        if part:
            path = directory / part.get_filename(".jsonl")
            path.parent.mkdir(exist_ok=True)
            with path.open("wb", buffering=2**20) as file:
                file.writelines(
                    encode_json_line(_build_record(row, urls)) + b"\n" for row in part.iter_rows()
                )
    write_url_card(replace(release, diagrams=diagrams), is_publishable, directory / "README.md")


def _build_record(row: Row, urls: Mapping[str, str]) -> Row:
    return {
        "id": row["instruction_id"],
        "kind": row["kind"],
        "url": urls.get(row["diagram"]),
        "sha256": row["diagram"],
        "masks": json.loads(row["masks"]) if row["masks"] else None,
        "prompt": row["prompt"],
        "reply": row["reply"],
        **get_metadata(row),
    }
