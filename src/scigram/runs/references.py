"""What refers to data under a `data_root`: configuration, links and the cells of tables."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import yaml
from kedro.framework.project import settings
from omegaconf.errors import OmegaConfBaseException

from scigram.core.errors import UserError
from scigram.readers.files import read_text
from scigram.runs.inventory import list_entries

CONFIGURATION_KINDS = ("globals", "catalog", "parameters")


@dataclass
class ProjectConfiguration:
    """The union of every environment in conf/."""

    project: Path
    text: str = ""  # of the files, comments included
    values: set[str] = field(default_factory=set)  # both as written and as interpolated
    rating_paths: set[Path] = field(default_factory=set)


def read_project_configuration(project: Path, config_loader: Any) -> ProjectConfiguration:
    """Return the configuration of all environments, with the `--params` of `config_loader`."""
    conf = Path(config_loader.conf_source)
    files = [file for file in conf.rglob("*.y*ml", recurse_symlinks=True) if file.is_file()]
    texts = [read_text(file) for file in files]
    configuration = ProjectConfiguration(project, "\n".join(texts))
    for text in texts:
        with suppress(yaml.YAMLError):  # in a file that Kedro reads, the loader reports it
            scalars = (token for token in yaml.scan(text) if isinstance(token, yaml.ScalarToken))
            configuration.values.update(token.value for token in scalars)
    kedro_files = (file for file in files if _is_kedro_file(file.relative_to(conf)))
    environments = {file.relative_to(conf).parts[0] for file in kedro_files}
    for environment in [None, *sorted(environments - {"base", "local"})]:
        values = _load_environment(config_loader, environment)
        configuration.values.update(iterate_strings(values))
        for entry in values["catalog"].values():
            if str(entry.get("type")).endswith("RatingFilesDataset") and entry.get("path"):
                configuration.rating_paths.add(project / entry["path"])
    return configuration


def _is_kedro_file(relative_path: Path) -> bool:
    environment, *names = relative_path.parts
    is_visible = not environment.startswith(".")
    return is_visible and any(name.startswith(CONFIGURATION_KINDS) for name in names)


def _load_environment(config_loader: Any, environment: str | None) -> dict[str, Any]:
    try:
        loader = type(config_loader)(
            conf_source=config_loader.conf_source,
            env=environment,
            runtime_params=config_loader.runtime_params,
            **settings.CONFIG_LOADER_ARGS,
        )
        return {kind: loader[kind] for kind in CONFIGURATION_KINDS}
    except (UserError, OmegaConfBaseException, ValueError) as error:
        raise UserError(
            f"Nothing was pruned: the environment `{environment or 'local'}` may refer to data, "
            f"and it cannot be loaded. Fix it, or pass the --params that it needs. {error}"
        ) from error


class ReferencedPaths:
    """Resolved paths that must be kept, each with the first reason that was given for it."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self._reasons: dict[Path, str] = {}

    def add_path(self, path: Path, reason: str) -> None:
        """Keep the target of `path`, and each directory that contains it."""
        target = path.resolve()
        for kept_path in [target, *target.parents]:
            self._reasons.setdefault(kept_path, reason)

    def add_values(self, values: Iterable[str], reason: str) -> list[Path]:
        """Treat each of `values` as a path. Return the subdirectories of those paths."""
        children = []
        for value in values:
            expanded = os.path.expanduser(value)  # noqa: PTH111 (Path's raises on "~5 words")
            # Globals are relative to the project, and a service's `model` to the working directory.
            for path in {self._project / expanded, Path.cwd() / expanded}:
                if path.exists():
                    self.add_path(path, reason)
                    children += list_entries(path)
        for child in children:
            if child.is_symlink():  # such as the weights in a model directory of the user's
                self.add_path(Path(child), reason)
        return [Path(child) for child in children if child.is_dir(follow_symlinks=False)]

    def get_reason(self, path: Path) -> str | None:
        return self._reasons.get(path)


def iterate_strings(value: Any) -> Iterator[str]:
    """Yield every string and path in nested mappings and lists."""
    if isinstance(value, str | Path):
        yield str(value)
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from iterate_strings(item)


def read_matching_cells(path: Path, pattern: str) -> set[str]:
    """Return the strings in the Parquet file `path` that contain `pattern`.

    A damaged file gives those that can still be read, and any other kind of file gives none.
    """
    cells: set[str] = set()
    with path.open("rb") as stream, suppress(pa.ArrowInvalid, OSError):
        file = pq.ParquetFile(stream)
        columns = [column.path for column in file.schema if column.logical_type.type == "STRING"]
        for batch in file.iter_batches(columns=columns):
            for strings in _iterate_string_arrays(batch.columns):
                matches = strings.filter(pc.match_substring_regex(strings, pattern))
                cells.update(matches.unique().to_pylist())
    return cells


def _iterate_string_arrays(arrays: Iterable[pa.Array]) -> Iterator[pa.Array]:
    for array in arrays:
        if isinstance(array, pa.DictionaryArray):
            yield from _iterate_string_arrays([array.dictionary_decode()])
        elif isinstance(array, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray):
            yield from _iterate_string_arrays([array.values])
        elif isinstance(array, pa.StructArray):
            yield from _iterate_string_arrays(array.flatten())
        elif isinstance(array, pa.StringArray | pa.LargeStringArray | pa.StringViewArray):
            yield array.cast(pa.large_string())
