"""The instruction set as files that trainers read."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from kedro.io import AbstractDataset
from kedro_datasets._typing import TablePreview

from scigram.core.errors import UserError, suggest_name
from scigram.core.hashing import compute_digest
from scigram.core.progress import create_progress_bar
from scigram.datasets.base import Lineage, OutputDataset
from scigram.datasets.previews import build_table_preview
from scigram.exports import card, conversations, huggingface, urls
from scigram.exports.attribution import write_attribution
from scigram.exports.directory import replace_export
from scigram.exports.manifest import is_complete, is_intact
from scigram.exports.release import ROUTES, SUBSETS, Release
from scigram.images.decoding import encode_portable_image
from scigram.storage.images import read_image

PREVIEW_ROWS_PER_SUBSET = 7
WRITERS = {
    "llava": conversations.write_llava,
    "llamafactory": conversations.write_llamafactory,
    "huggingface": huggingface.write_huggingface,
    "urls": urls.write_urls,
}


class ExportDataset(AbstractDataset[Release, dict[str, Any]], OutputDataset):
    """Writes `images/`, a dataset card and a directory per format under `path`, atomically.

    `llava` is always among the `formats`. Loads as LLaVA's training records, by subset.
    """

    subsets: Sequence[str] = SUBSETS
    known_formats: Sequence[str] = tuple(WRITERS)

    def __init__(
        self,
        path: str,
        data_root: str,
        metadata: dict[str, Any] | None = None,
        formats: Sequence[str] | None = None,
    ) -> None:
        self._filepath = Path(path)
        self.data_root = Path(data_root)
        self.metadata = metadata
        known = self.known_formats
        formats = known if formats is None else formats
        requested = {"llava", *([formats] if isinstance(formats, str) else formats)}
        for name in requested - set(known):
            raise UserError(f"There is no export format `{name}`. {suggest_name(name, known)}")
        self.formats = [name for name in WRITERS if name in requested]

    def save(self, data: Release) -> None:
        with replace_export(self._filepath) as directory:
            images = self._write_images(data, directory)
            for name in create_progress_bar("Exporting", "formats", self.formats):
                WRITERS[name](data, images, directory)
            write_attribution(data, images, directory / "attribution.csv")
            card.write_card(data, self.formats, directory / "README.md")
            made_from = (self.made_from or {}) | self._get_format_fingerprint()
            rows, content = len(data.instructions), compute_digest(made_from)
            lineage = Lineage(made_from=made_from, origin=self.origin, content=content, rows=rows)
            lineage.write_file(directory)

    def load(self) -> dict[str, Any]:
        files = {subset: self._filepath / "llava" / f"{subset}.json" for subset in self.subsets}
        return {subset: json.loads(file.read_bytes()) for subset, file in files.items()}

    def preview(self, nrows: int = PREVIEW_ROWS_PER_SUBSET) -> TablePreview:
        """Return the first `nrows` training records of each subset, for kedro-viz."""
        rows = []
        for subset in self.subsets:
            path = self._filepath / "llava" / f"{subset}.json"
            for record in conversations.read_first_records(path, nrows):
                prompt, response = (turn["value"] for turn in record["conversations"])
                rows.append((prompt, response, subset, record.get("image")))
        columns = ["prompt", "response", "subset", "image"]
        return build_table_preview(pd.DataFrame(rows, columns=columns))

    def read_verified_lineage(self) -> Lineage | None:
        lineage = self.read_lineage()
        return lineage if lineage and is_intact(self._filepath.resolve()) else None

    def read_lineage(self) -> Lineage | None:
        lineage = Lineage.from_directory(self._filepath) if self._exists() else None
        made_from = (lineage and lineage.made_from) or {}
        return lineage if self._get_format_fingerprint().items() <= made_from.items() else None

    def get_location(self) -> Path:
        return self._filepath

    def _get_format_fingerprint(self) -> dict[str, str]:
        return {"formats": ",".join(self.formats)}

    def _write_images(self, release: Release, directory: Path) -> dict[str, str]:
        """Write the images, and return their paths in the export by SHA-256."""
        images = list(release.instructions["image"].explode().dropna().unique())
        if images:
            (directory / "images").mkdir()
        bar = create_progress_bar("Exporting images", "images", images)
        return {image: self._write_image(image, directory) for image in bar}

    def _write_image(self, image: str, directory: Path) -> str:
        data, suffix = encode_portable_image(read_image(self.data_root, image))
        name = f"images/{image}{suffix}"
        (directory / name).write_bytes(data)
        return name

    def _exists(self) -> bool:
        return is_complete(self._filepath)

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self._filepath}


class PaperExportDataset(ExportDataset):
    """An export of questions on papers. Their images have no URL, so it has no `urls` format."""

    subsets = ROUTES
    known_formats = ("llava", "llamafactory", "huggingface")
