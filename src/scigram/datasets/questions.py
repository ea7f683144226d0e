"""Catalog entries for questions: the user's own files, together with public sources."""

import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

import pandas as pd
from kedro.utils import find_kedro_project
from pydantic import PositiveInt, ValidationError

from scigram.core.errors import UserError, format_validation_error
from scigram.core.hashing import compute_digest, compute_stat_digest
from scigram.core.options import Options
from scigram.datasets.sources import SourceDataset
from scigram.gates import reject
from scigram.questions.limits import limit_questions
from scigram.questions.sources import HELD_OUT_BENCHMARKS, OWN_SOURCE, TEST_SPLIT, store_questions
from scigram.readers.benchmarks.sources import READERS, PublicSource
from scigram.readers.question_files import find_question_files
from scigram.readers.questions import read_questions
from scigram.services.image_store import ImageStore

logger = logging.getLogger(__name__)


class SourceEntry(Options):
    """One item of `sources`. A bare name stands for `{name: NAME}`."""

    name: str
    path: Path | None = None
    split: str | None = None
    repo: str | None = None
    revision: str = "main"
    limit: PositiveInt | None = None


class LimitOptions(Options):
    """`limit` is the maximum number of questions of each source that has no `limit` of its own."""

    limit: PositiveInt | None = None
    seed: int = 0


class QuestionsDataset(SourceDataset):
    """Test questions. Loads as one table with a path or bytes in `image`, or as None."""

    splits: ClassVar[tuple[str, ...]] = ("test", "validation")  # the first is the default

    def __init__(
        self,
        path: str | list[str] | None,
        sources: list[str | dict[str, Any]] | None = None,
        metadata: dict[str, Any] | None = None,
        limit: int | None = None,
        seed: int = 0,
    ) -> None:
        paths = path if isinstance(path, list) else [path]
        self.paths = [Path(str(name)) for name in paths if name]
        super().__init__(str(self.paths[0]) if self.paths else None, metadata)
        try:
            self.sampling = LimitOptions(limit=limit, seed=seed)
        except ValidationError as error:
            raise UserError(format_validation_error(error, LimitOptions)) from error
        self._source_limits: dict[str, int] = {}
        if not isinstance(sources, list | None):
            raise UserError(f"`sources` cannot be {sources!r}. Give a list, such as [arc].")
        self.sources = [
            source for entry in sources or [] for source in self._parse_source_entry(entry)
        ]
        names = [source.name for source in self.sources]
        if len(set(names)) < len(names):
            raise UserError(f"`sources` lists a source twice: {', '.join(names)}. Remove one.")

    @property
    def configured(self) -> bool:
        return bool(self._filepath or self.sources)

    def load(self) -> pd.DataFrame | None:
        tables = [*self._read_user_questions(), *(source.read_split() for source in self.sources)]
        return pd.concat(map(self._apply_limit, tables), ignore_index=True) if tables else None

    def check_readable(self) -> None:
        """Also decode the images of the user's own questions, as the node that stores them does."""
        questions = self.load()
        if questions is not None:
            user_questions = questions[questions["source"].isin(self._find_files())]
            with TemporaryDirectory() as directory:
                store = ImageStore(data_root=Path(directory))
                store_questions(user_questions.assign(source=OWN_SOURCE), store)

    def compute_fingerprint(self) -> str:
        files = {file for source in self.sources for file in source.list_files()}
        for file in self._find_files().values():
            files |= {file, *map(Path, read_questions(file)["image"].dropna())}
        return compute_digest(self.sources, compute_stat_digest(files), *self._describe_limits())

    def _find_files(self) -> dict[str, Path]:
        return find_question_files(self.paths, OWN_SOURCE, [*READERS, *HELD_OUT_BENCHMARKS])

    def _read_user_questions(self) -> Iterator[pd.DataFrame]:
        for name, file in self._find_files().items():
            questions = self._select_split(read_questions(file), file)
            yield questions.assign(source=name, has_image=questions["image"].notna())

    def _apply_limit(self, questions: pd.DataFrame) -> pd.DataFrame:
        """Return a sample of one source's `questions`, in which an image keeps all of its own."""
        limit = self._source_limits.get(questions["source"].iloc[0], self.sampling.limit)
        if limit is None:
            return questions
        # A group is named by its first id, which is equal on all machines, unlike a path.
        ids = questions["question_id"].astype("str")
        groups = ids.groupby(questions["image"]).transform("min").fillna(ids)
        return limit_questions(questions, groups, limit, self.sampling.seed)

    def _select_split(self, questions: pd.DataFrame, file: Path) -> pd.DataFrame:
        """Return the questions without those marked `train`, unless all are marked so."""
        is_train = questions["split"] == "train"
        if is_train.all() or not is_train.any():
            return questions
        logger.warning(
            "%s: %d rows have the split `train`, so they are not test questions.",
            file,
            is_train.sum(),
        )
        return questions[~is_train]

    def _describe(self) -> dict[str, Any]:
        files = {"files": self.paths} if len(self.paths) > 1 else {}
        sources = {"sources": [*map(vars, self.sources)]} if self.sources else {}
        return super()._describe() | files | sources | dict(self._describe_limits())

    def _describe_limits(self) -> list[tuple[str, Any]]:
        """Return nothing without a limit, so that such an entry keeps its fingerprint."""
        if self.sampling.limit is None and not self._source_limits:
            return []
        return [*self.sampling, ("source_limits", self._source_limits)]

    def _parse_source_entry(self, config: str | dict[str, Any]) -> list[PublicSource]:
        fields = config if isinstance(config, dict) else {"name": config}
        try:
            entry = SourceEntry.model_validate(fields)
        except ValidationError as error:
            raise UserError(format_validation_error(error, SourceEntry, "sources")) from error
        split = entry.split or self.splits[0]
        if split not in self.splits:
            raise UserError(
                f"`sources` asks for the {split} split of {entry.name}, but this entry reads only "
                f"{' or '.join(self.splits)} splits, to keep training and test questions apart. "
                "Remove `split`."
            )
        project = find_kedro_project(Path.cwd()) or Path.cwd()
        path = entry.path and project / entry.path.expanduser()
        source = partial(PublicSource, split=split, path=path, revision=entry.revision)
        if (entry.name, split) != ("ai2d", "test"):
            sources = [source(entry.name, repo=entry.repo)]
        elif entry.repo or (path and source("ai2d_masked").find_parquet_files()):
            raise UserError("A Hub dataset has one variant: name it ai2d_masked or ai2d_visible.")
        else:
            sources = [source("ai2d_masked"), source("ai2d_visible")]
        if entry.limit:
            self._source_limits |= {source.name: entry.limit for source in sources}
        return sources


class TrainQuestionsDataset(QuestionsDataset):
    """Training questions. No setting makes it read another split."""

    splits = ("train",)

    def _select_split(self, questions: pd.DataFrame, file: Path) -> pd.DataFrame:
        """Return the questions, with those of a test or validation split rejected."""
        is_test = questions["split"].isin(QuestionsDataset.splits)
        if is_test.any():
            logger.warning(
                "%s: %d rows have a test or validation split, so they are not trained on.",
                file,
                is_test.sum(),
            )
        return reject(questions, {TEST_SPLIT: is_test})
