"""Versioned statistics and figures."""

import json
from pathlib import Path
from typing import Any

from kedro_datasets._typing import ImagePreview, JSONPreview
from PIL import Image

from scigram.datasets.previews import build_image_preview
from scigram.datasets.published import PublishedFile


class JSONDataset(PublishedFile):
    def read_file(self, path: Path) -> Any:
        return json.loads(path.read_bytes())

    def write_file(self, data: Any, path: Path) -> None:
        path.write_text(json.dumps(data, indent=1, ensure_ascii=False), encoding="utf-8")

    def preview(self) -> JSONPreview:
        return JSONPreview(self.path.read_text(encoding="utf-8"))


class FigureDataset(PublishedFile):
    """Saves a matplotlib figure as a PNG, and loads it as an image."""

    def read_file(self, path: Path) -> Image.Image:
        return Image.open(path)

    def write_file(self, data: Any, path: Path) -> None:
        data.savefig(path, format="png", dpi=120, bbox_inches="tight")

    def preview(self) -> ImagePreview:
        return build_image_preview(self.read_file(self.path))
