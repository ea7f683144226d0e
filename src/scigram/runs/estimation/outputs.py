"""The pilot run's outputs, saved in a scratch directory, and their estimated full size."""

import copy
from pathlib import Path
from typing import Any

import pandas as pd

from scigram.core.disk import measure_disk_usage
from scigram.datasets.base import VersionedFile
from scigram.datasets.export import ExportDataset
from scigram.datasets.table import ImageDataset
from scigram.storage.images import get_image_path


class PilotOutputs:
    def __init__(self, catalog: Any, scratch_directory: Path) -> None:
        self.catalog, self.scratch_directory = catalog, scratch_directory
        self._in_memory: dict[str, Any] = {}
        self._files: dict[str, Path] = {}
        self._images: set[str] = set()

    def load_output(self, name: str) -> Any:
        """Return dataset `name`. A table is read from its file, so its types are as in a run."""
        if name in self._files:
            return self.catalog.get(name).read_file(self._files[name])
        return self._in_memory[name] if name in self._in_memory else self.catalog.load(name)

    def save_output(self, name: str, data: Any, scale: float) -> float:
        """Return the bytes that the full run will add, given `scale` times the rows."""
        dataset = self.catalog.get(name)
        path = self.scratch_directory / f"output{len(self._files)}-{name}"
        if isinstance(dataset, ExportDataset):
            scratch_dataset = copy.copy(dataset)
            scratch_dataset._filepath = path
            scratch_dataset.save(data)
            self._in_memory[name] = data
            return measure_disk_usage(path) * scale
        if not isinstance(dataset, VersionedFile):
            self._in_memory[name] = data
            return 0
        self._files[name] = path
        if not isinstance(data, pd.DataFrame):
            return _measure_written_size(dataset, data, path)
        empty_bytes = _measure_written_size(dataset, data.head(0), path)
        row_bytes = max(_measure_written_size(dataset, data, path) - empty_bytes, 0)
        image_bytes = self._measure_new_images(dataset, data)
        return empty_bytes + row_bytes * scale + image_bytes * max(scale - 1, 0)

    def _measure_new_images(self, dataset: VersionedFile, table: pd.DataFrame) -> int:
        """Return the bytes of the images that are new in `table`, which are already stored."""
        if not isinstance(dataset, ImageDataset):
            return 0
        new_images = set(table[dataset.column].explode().dropna()) - self._images
        self._images |= new_images
        return sum(
            measure_disk_usage(get_image_path(dataset.data_root, image)) for image in new_images
        )


def _measure_written_size(dataset: VersionedFile, data: Any, path: Path) -> int:
    dataset.write_file(data, path)
    return measure_disk_usage(path)
