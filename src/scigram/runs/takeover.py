"""Refusal of a run on the sample in a `data_root` that holds the user's own book or papers."""

import json
import re
import shlex
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import yaml
from kedro.pipeline.node import Node

from scigram.core.errors import UserError
from scigram.datasets.base import VersionedFile
from scigram.runs.changes import GLOBALS_BY_ENTRY, SettingChange, get_source_path
from scigram.runs.config import ConfigLoader
from scigram.runs.environments import CURRICULUM_GLOBALS, PATHS, flatten_keys

TEXTBOOK_INPUTS = ("curriculum", "images", "benchmark", "train_questions")
PAPER_INPUTS = ("papers", "open_questions")
# Each global that names material: the table whose lineage records it, and the related globals.
MATERIALS = {
    "curriculum": ("topics", TEXTBOOK_INPUTS),
    "papers": ("paper_files", PAPER_INPUTS),
    "figure_records": ("record_elements", PAPER_INPUTS),
}
COMPARED_PATH_PARTS = 3  # as in 01_raw/sample/lessons, which survives a move of the project


def check_takeover(
    nodes: Collection[Node],
    catalog: Any,
    config: ConfigLoader,
    changes: list[SettingChange],
    pipeline_names: Sequence[str],
) -> None:
    """Raise UserError if `nodes` would replace the user's tables with those of a default input."""
    inputs = {GLOBALS_BY_ENTRY.get(name, name) for node in nodes for name in node.inputs}
    for key, (table, related_keys) in MATERIALS.items():
        default_path = config.default_paths.get(related_keys[0])
        if default_path is None or not inputs & config.default_paths.keys() & set(related_keys):
            continue
        saved_path = _read_source_path(catalog.get(table), key)
        if saved_path is None or _is_default_path(saved_path, key, config):
            continue
        settings = _collect_saved_globals({key: saved_path}, changes, config)
        data_root = config["globals"]["bucket"] or config["globals"]["data_root"]
        settings_yaml = yaml.safe_dump(settings, allow_unicode=True, sort_keys=False, width=10**6)
        lines = [
            f"{data_root} holds the tables of {saved_path}, but this run sets no `{key}` and would "
            f"replace them with those of {default_path}. Nothing was changed. To continue, run",
            f"  {_format_command(settings, config, pipeline_names)}",
            "or put these in conf/local/globals.yml, so that every run uses them:",
            *(f"  {line}" for line in settings_yaml.splitlines()),
        ]
        other_changes = [change for change in changes if change.key not in CURRICULUM_GLOBALS]
        if other_changes:
            lines.append("These settings also differ from those of the saved tables:")
            lines += [f"  {change}" for change in other_changes]
        lines.append(f"To run {default_path}, give it another `data_root`.")
        raise UserError("\n".join(lines))


def _read_source_path(dataset: Any, key: str) -> str | None:
    lineage = dataset.read_lineage() if isinstance(dataset, VersionedFile) else None
    if lineage is None or lineage.origin is None:
        return None
    return get_source_path(lineage.origin.sources.get(key, {}))


def _is_default_path(path: str, key: str, config: ConfigLoader) -> bool:
    defaults = [config.default_paths.get(key), config["globals"]["sample"].get(key)]
    tails = [Path(default).parts[-COMPARED_PATH_PARTS:] for default in defaults if default]
    return any(Path(path).parts[-len(tail) :] == tail for tail in tails)


def _collect_saved_globals(
    material: dict[str, str], changes: list[SettingChange], config: ConfigLoader
) -> dict[str, str]:
    """Return the globals that the saved tables were made with, and that this run lacks."""
    old_values = {change.key: change.old for change in changes} | material
    settings = {}
    for key in CURRICULUM_GLOBALS:
        value = old_values.get(key)
        if value is None or config.runtime_params.get(key) is not None:
            continue
        if key not in PATHS:
            settings[key] = value
        elif not _is_default_path(value, key, config):
            settings[key] = _relocate_path(Path(value), config.project_path).as_posix()
    return settings


def _relocate_path(path: Path, project_path: Path) -> Path:
    """Return `path`, or its counterpart relative to `project_path` if the project has moved."""
    tails = [Path(*path.parts[index:]) for index in range(1, len(path.parts))]
    candidates = (candidate for candidate in [path, *tails] if (project_path / candidate).exists())
    return next(candidates, path)


def _format_command(
    settings: dict[str, str], config: ConfigLoader, pipelines: Sequence[str]
) -> str:
    arguments = ["kedro", "run"]
    if config.env:
        arguments += ["--env", config.env]
    if pipelines:
        arguments += ["--pipelines", ",".join(pipelines)]
    values = flatten_keys(config.runtime_params) | settings
    params = ",".join(f"{key}={_format_param(value)}" for key, value in values.items())
    return shlex.join([*arguments, "--params", params])


def _format_param(value: Any) -> str:
    """Return `value` as YAML without a literal comma, on which Kedro splits `--params`."""
    if isinstance(value, str) and re.fullmatch(r"[\w./ -]+", value):
        return value
    return json.dumps(value, ensure_ascii=False).replace(",", r"\x2c")
