"""The registry of public question sources, and the reader of one split."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from scigram.core.errors import UserError, suggest_name
from scigram.readers.benchmarks import ai2d, reasoning, scienceqa, tqa
from scigram.readers.benchmarks.files import HubFiles, MissingFileError
from scigram.readers.benchmarks.question import Question
from scigram.readers.files import LAYOUT_ERRORS, walk_files


@dataclass(frozen=True)
class SourceReader:
    read_release: Callable[[Path, str], Iterator[Question]]
    get_hub_files: Callable[[str], HubFiles | None]
    read_hub_files: Callable[[list[Path], str], Iterator[Question]]
    download_instructions: str
    splits: tuple[str, ...] = ("train", "validation", "test")


def _build_ai2d_reader(masked: bool, splits: tuple[str, ...]) -> SourceReader:
    return SourceReader(
        partial(ai2d.read_release, masked=masked),
        partial(ai2d.get_hub_files, masked=masked),
        ai2d.read_hub_files,
        "https://ai2-public-datasets.s3.amazonaws.com/diagrams/ai2d-all.zip and "
        "https://s3-us-east-2.amazonaws.com/prior-datasets/ai2d_test_ids.csv",
        splits,
    )


READERS = {
    "tqa": SourceReader(
        tqa.read_release,
        tqa.get_hub_files,
        tqa.read_hub_files,
        "https://ai2-public-datasets.s3.amazonaws.com/tqa/tqa_train_val_test.zip",
    ),
    "scienceqa": SourceReader(
        scienceqa.read_release,
        scienceqa.get_hub_files,
        scienceqa.read_hub_files,
        "problems.json and the images from https://github.com/lupantech/ScienceQA",
    ),
    "ai2d": _build_ai2d_reader(masked=True, splits=("train",)),
    "ai2d_masked": _build_ai2d_reader(masked=True, splits=("test",)),
    "ai2d_visible": _build_ai2d_reader(masked=False, splits=("test",)),
    "arc": SourceReader(
        reasoning.read_arc,
        reasoning.get_arc_hub_files,
        reasoning.read_hub_files,
        "https://allenai.org/data/arc",
    ),
    "openbookqa": SourceReader(
        reasoning.read_openbookqa,
        reasoning.get_openbookqa_hub_files,
        reasoning.read_hub_files,
        "https://allenai.org/data/open-book-qa",
    ),
}


@dataclass(frozen=True)
class PublicSource:
    """One split of a source. `path` has the release or the Hub's files; None means the Hub."""

    name: str
    split: str
    path: Path | None = None
    repo: str | None = None  # another Hub dataset with the same files
    revision: str = "main"

    def __post_init__(self) -> None:
        names = [name for name, reader in READERS.items() if self.split in reader.splits]
        if self.name not in names:
            raise UserError(
                f"There is no source `{self.name}` with a {self.split} split. "
                + suggest_name(self.name, names)
            )

    def list_files(self) -> list[Path]:
        """Return every file that reading the source may open."""
        return self.find_parquet_files() or list(walk_files(self._get_directory()))

    def read_split(self) -> pd.DataFrame:
        """Return a row for each question of the split."""
        reader = READERS[self.name]
        try:
            if parquet_files := self.find_parquet_files():
                questions = reader.read_hub_files(parquet_files, self.split)
            else:
                questions = reader.read_release(self._get_directory(), self.split)
            rows = [question.build_row() for question in questions]
        except MissingFileError as error:
            raise self._build_read_error(str(error)) from error
        except LAYOUT_ERRORS as error:
            cause = f"{self.path or 'the download'} is not in its published layout ({error!r})"
            raise self._build_read_error(cause) from error
        if not rows:
            raise self._build_read_error(
                f"{self.path or 'the download'} contains none of its questions"
            )
        return pd.DataFrame(rows, dtype=object).assign(source=self.name, split=self.split)

    def find_parquet_files(self) -> list[Path]:
        """Return the Hub's Parquet files, local or downloaded, or [] if `path` has the release."""
        hub_files = READERS[self.name].get_hub_files(self.split)
        if self.path:
            return hub_files.find_local_files(self.path) if hub_files else []
        if hub_files is None:
            raise self._build_read_error("the Hub does not have it")
        hub_files = replace(hub_files, repo=self.repo or hub_files.repo)
        if not (files := hub_files.download_files(self.revision)):
            raise self._build_read_error(
                f"huggingface.co did not serve the dataset {hub_files.repo}"
            )
        return files

    def _get_directory(self) -> Path:
        if self.path is None or not self.path.is_dir():
            raise self._build_read_error(f"{self.path} is not a directory")
        return self.path

    def _build_read_error(self, cause: str) -> UserError:
        return UserError(
            f"Cannot read the {self.split} split of {self.name}: {cause}. Download "
            f"{READERS[self.name].download_instructions}, extract it into a directory such as "
            f"data/01_raw/{self.name}, and give that directory as "
            "the source's `path` in conf/base/catalog.yml."
        )
