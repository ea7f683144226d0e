"""Garbage collection of a `data_root`.

A path is unused only if nothing refers to it (`references`) and scigram provably wrote it as it is
now (`ownership`). Whatever is kept, for either cause, keeps what it refers to in turn.
"""

import re
import shutil
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from scigram.core.files import make_staging_suffix
from scigram.core.hashing import SHA256
from scigram.datasets.base import LINEAGE_FILE
from scigram.readers.ratings import list_rating_files, read_ratings
from scigram.runs import ownership
from scigram.runs.inventory import build_inventory
from scigram.runs.lineage import History
from scigram.runs.references import (
    ProjectConfiguration,
    ReferencedPaths,
    iterate_strings,
    read_matching_cells,
)
from scigram.storage.images import IMAGE_STORE_DIRECTORY
from scigram.storage.journal import JOURNAL_FILE
from scigram.storage.model_manifest import MODELS_DIRECTORY
from scigram.trainer.job import FEATURES_DIRECTORY, TENSORBOARD_DIRECTORY

OUTPUT_DIRECTORIES = ("02_intermediate", "03_primary", MODELS_DIRECTORY, "08_reporting")
# Named here, not in the catalog, so that an older conf/ cannot expose rated samples to deletion.
REVIEW_SAMPLE, REVIEW_PAGE = "review_sample", "review_page"
VERSIONS_KIND = "table versions"
DIGEST_SUFFIX = "[0-9a-f]{12}/?$"  # of a cell that names an image or a model

IN_USE = "in use"  # the ordinary reason to keep a path, which is not reported
CONFIGURED = "conf/ refers to it"
LINKED = "a symbolic link points to it"
BEHIND_LINK = "is a symbolic link, or is behind one"
RATED = "a rater's file names it, or cannot be read"
UNRATED = "a rater may still be rating it (--unfinished deletes it)"
RESUMABLE = "a stopped run would resume from it (--unfinished deletes it)"
INPUT = "an input of something that is kept"
OTHER_CATALOG = "not in this environment's catalog (prune with its --env)"


@dataclass
class PruningPlan:
    unused: dict[str, list[Path]] = field(default_factory=dict)  # by kind, in deletion order
    kept: dict[tuple[str, str], list[Path]] = field(default_factory=dict)  # by kind and reason

    def add_path(self, kind: str, path: Path, keep_reason: str | None) -> None:
        if keep_reason is None:
            self.unused.setdefault(kind, []).append(path)
        elif keep_reason != IN_USE:
            self.kept.setdefault((kind, keep_reason), []).append(path)


def plan_pruning(
    catalog: Any,
    data_root: Path,
    configuration: ProjectConfiguration,
    keep_count: int = 1,
    delete_unfinished: bool = False,
) -> PruningPlan:
    """Return what to delete under `data_root`, and what is kept for a reason worth reporting."""
    collector = _Collector(History(catalog), data_root.resolve(), configuration, delete_unfinished)
    collector.mark_current_versions(keep_count)
    collector.mark_external_references()
    # In this order, each kind refers only to later ones.
    collector.collect_versions()
    collector.collect_workspaces()
    collector.collect_models()
    collector.collect_images()
    collector.collect_features()
    collector.collect_staging_paths()
    return collector.plan


def delete_path(path: Path) -> None:
    """Delete `path`. A directory is renamed first, so that a kill leaves no readable part of it."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path.rename(path.with_name(f".pruned{make_staging_suffix()}")))
    else:
        path.unlink(missing_ok=True)


class _Collector:
    """Marks what is referenced, then adds each candidate to `plan` as unused or as kept."""

    def __init__(
        self,
        history: History,
        data_root: Path,
        configuration: ProjectConfiguration,
        delete_unfinished: bool,
    ) -> None:
        self.history = history
        self.data_root = data_root
        self.configuration = configuration
        self.delete_unfinished = delete_unfinished
        self.plan = PruningPlan()
        self.inventory = build_inventory(data_root, configuration.project)
        self.references = ReferencedPaths(configuration.project)
        # By dataset name, the file of each version, newest first.
        self.version_files = {
            name: [Path(file) for file in dataset.list_versions()]
            for name, dataset in history.files.items()
        }
        self.versions = {
            file.parent.resolve(): file for files in self.version_files.values() for file in files
        }
        self.marked_directories: set[Path] = set()  # the versions and exports that are kept
        self.names_in_use: set[str] = set()  # images and models that a kept table names
        self.superseded_names: set[str] = set()  # those that an unused version names
        self.workspace_reasons: dict[Path, str | None] = {}

    def mark_current_versions(self, keep_count: int) -> None:
        for files in self.version_files.values():
            # A copy named "backup" sorts as the newest, and must not displace the real one.
            originals = [
                item for item in files if ownership.VERSION_NAME.fullmatch(item.parent.name)
            ]
            for file in originals[:keep_count]:
                self._mark_directory(file.parent, IN_USE)
        for name in self.history.outputs.keys() - self.history.files.keys():
            self._mark_directory(self.history.outputs[name].get_location(), IN_USE)

    def mark_external_references(self) -> None:
        """Mark what links, configuration, raters and other catalogs' tables and exports name."""
        for link in self.inventory.links:
            self.references.add_path(link, LINKED)
        subdirectories = self.references.add_values(self.configuration.values, CONFIGURED)
        # The subdirectories include the versions of another environment outside `data_root`.
        for directory in [*self.inventory.lineage_directories, *subdirectories]:
            if directory.resolve() not in self.versions and (directory / LINEAGE_FILE).is_file():
                self._mark_directory(directory, IN_USE)
                if self._is_output(directory) and ownership.VERSION_NAME.fullmatch(directory.name):
                    self.plan.add_path(VERSIONS_KIND, directory, OTHER_CATALOG)
        for file in self._list_rated_files():
            self._mark_directory(file.parent, RATED)

    def collect_versions(self) -> None:
        for directory, file in self.versions.items():
            if directory not in self.marked_directories:
                check = partial(ownership.find_version_problem, directory, file.name)
                reason = self._find_keep_reason(file.parent, check)
                if reason:
                    self._mark_directory(directory, reason)
        review_files = self._list_review_files()
        for directory, file in self.versions.items():
            reason = self.references.get_reason(directory)
            if reason is None and file in review_files and not self.delete_unfinished:
                reason = UNRATED  # its inputs are not needed to score it
            self.plan.add_path(VERSIONS_KIND, directory, reason)
        self._read_table_names()

    def collect_workspaces(self) -> None:
        for directory in self._list_model_directories():
            job = ownership.read_job(directory)
            if job is None:
                continue
            check = partial(ownership.find_workspace_problem, directory)
            reason = self._find_keep_reason(directory, check, is_unfinished=True)
            self.plan.add_path("checkpoints", directory, reason)
            self.workspace_reasons[directory] = reason
            if reason:
                self.names_in_use.add(Path(str(job.model.get("model"))).name)
                self.names_in_use.update(iterate_strings([row.image for row in job.records]))

    def collect_models(self) -> None:
        reasons: dict[Path, str | None] = {}
        for directory in self._list_model_directories():
            if directory.name in self.names_in_use:
                reasons[directory] = IN_USE
            elif directory not in self.workspace_reasons:
                check = partial(ownership.find_model_problem, directory)
                is_unfinished = directory.name not in self.superseded_names
                reasons[directory] = self._find_keep_reason(directory, check, is_unfinished)
        # Logs are deleted first, as their proof is in the model's manifest.
        for log_directory in sorted(self.data_root.glob(f"{TENSORBOARD_DIRECTORY}/*")):
            model = self.data_root / MODELS_DIRECTORY / log_directory.name
            check = partial(ownership.find_log_problem, log_directory, model)
            reason = IN_USE if reasons.get(model) else self._find_keep_reason(log_directory, check)
            self.plan.add_path("TensorBoard logs", log_directory, reason)
        for directory, reason in reasons.items():
            self.plan.add_path("tuned models", directory, reason)

    def collect_images(self) -> None:
        files = self.data_root.glob(f"{IMAGE_STORE_DIRECTORY}/*/[!.]*")
        unnamed_files = sorted(file for file in files if file.name not in self.names_in_use)
        names = {file.name for file in unnamed_files} - self.superseded_names
        journalled_names = _find_journalled_images(self.data_root, names)
        for file in unnamed_files:
            check = partial(ownership.find_image_problem, file)
            reason = self._find_keep_reason(file, check, file.name in journalled_names)
            self.plan.add_path("images", file, reason)

    def collect_features(self) -> None:
        is_unfinished = any(self.workspace_reasons.values())
        for file in sorted(self.data_root.glob(f"{FEATURES_DIRECTORY}/*/[!.]*")):
            check = partial(ownership.find_feature_problem, file)
            reason = self._find_keep_reason(file, check, is_unfinished)
            self.plan.add_path("cached features", file, reason)

    def collect_staging_paths(self) -> None:
        unused_paths = {path for paths in self.plan.unused.values() for path in paths}
        for path in sorted(self.inventory.staging_paths):
            is_ours = path.parent == self.data_root or self._is_output(path)
            if is_ours and path.parent not in unused_paths:
                self.plan.add_path("half-written files", path, self._find_reference(path))

    def _find_keep_reason(
        self, path: Path, find_problem: Callable[[], str | None], is_unfinished: bool = False
    ) -> str | None:
        reason = self._find_reference(path) or find_problem()
        if reason is None and is_unfinished and not self.delete_unfinished:
            return RESUMABLE
        return reason

    def _find_reference(self, path: Path) -> str | None:
        target = path.resolve()
        if not path.is_relative_to(self.data_root) and not target.is_relative_to(self.data_root):
            return IN_USE
        # The directory behind a link may be shared with another `data_root`.
        if path.is_symlink() or not target.is_relative_to(self.data_root):
            return BEHIND_LINK
        if path.name in self.configuration.text:
            return CONFIGURED
        return self.references.get_reason(target)

    def _mark_directory(self, directory: Path, reason: str) -> None:
        """Keep a version or an export, and everything that its lineage refers to."""
        directory = directory.resolve()
        if directory in self.marked_directories:
            return
        self.marked_directories.add(directory)
        self.references.add_path(directory, reason)
        lineage = ownership.read_lineage(directory)
        if lineage is None:
            return
        input_reason = IN_USE if reason == IN_USE else INPUT
        for name, version in self.history.find_inputs(lineage, directory.name).items():
            for file in self.version_files.get(name, []):
                if file.parent.name == version:
                    self._mark_directory(file.parent, input_reason)
        if lineage.origin:  # `--params` may have named a model, or a version as a source file
            values = iterate_strings([lineage.origin.services, lineage.origin.sources])
            self.references.add_values(values, INPUT)
            for other in self.versions.keys() - self.marked_directories:
                if self.references.get_reason(other):
                    self._mark_directory(other, INPUT)

    def _read_table_names(self) -> None:
        directories = self.marked_directories | self.versions.keys()
        files = {path for directory in directories for path in directory.glob("*")}
        unused_directories = set(self.plan.unused.get(VERSIONS_KIND, []))
        for file in filter(Path.is_file, files.union(self.inventory.parquet_files)):
            is_unused = file.parent in unused_directories
            names = self.superseded_names if is_unused else self.names_in_use
            cells = read_matching_cells(file, DIGEST_SUFFIX)
            names.update(cell.rstrip("/").rpartition("/")[2] for cell in cells)

    def _list_rated_files(self) -> list[Path]:
        """Return the versions of the review's sample and page that a rater's file may name."""
        paths = self.configuration.rating_paths
        ratings = read_ratings([file for path in paths for file in list_rating_files(path)])
        if ratings["problem"].notna().any():  # such as an archive of raters' files
            return self._list_review_files()
        sample_ids = {sample_id.strip().casefold() for sample_id in ratings["sample"]} - {""}
        if not sample_ids:
            return []
        tables = self.version_files.get(REVIEW_SAMPLE, [])
        pages = self.version_files.get(REVIEW_PAGE, [])
        return [
            *(table for table in tables if sample_ids & read_matching_cells(table, "^s-")),
            *(page for page in pages if _contains_any(page.read_bytes(), sample_ids)),
        ]

    def _list_review_files(self) -> list[Path]:
        names = (REVIEW_SAMPLE, REVIEW_PAGE)
        return [file for name in names for file in self.version_files.get(name, [])]

    def _list_model_directories(self) -> list[Path]:
        """Return the models and the workspaces: the directories that contain no table versions."""
        table_parents = {
            parent for path in {*self.versions, *self.marked_directories} for parent in path.parents
        }
        directories = self.data_root.glob(f"{MODELS_DIRECTORY}/[!.]*/")
        return sorted(path for path in directories if path.resolve() not in table_parents)

    def _is_output(self, path: Path) -> bool:
        return any(path.is_relative_to(self.data_root / name) for name in OUTPUT_DIRECTORIES)


def _contains_any(content: bytes, strings: Iterable[str]) -> bool:
    return any(string.encode() in content for string in strings)


def _find_journalled_images(data_root: Path, images: set[str]) -> set[str]:
    """Return those of `images` that a journalled result names: downloads, and crops of papers."""
    if not images or not (data_root / JOURNAL_FILE).exists():
        return set()
    pattern = re.compile(SHA256.encode())
    with closing(sqlite3.connect(data_root / JOURNAL_FILE)) as journal:
        results = journal.execute("SELECT result FROM results")
        return images.intersection(
            item.decode() for (row,) in results for item in pattern.findall(row)
        )
