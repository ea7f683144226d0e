"""Resolution of relative paths in the configuration against the project's directory."""

import re
from pathlib import Path
from typing import Any

from scigram.core.errors import UserError
from scigram.runs.environments import PATHS

# Kedro resolves `path` and `filepath` in a catalog entry, but not inside a list.
PATH_LIST_KEYS = ("path", "more", "other_inputs")
PATH_LIST_GLOBALS = ("benchmark", "train_questions")  # these may be lists
# Settings of a service that may be a local path, or else a name on the Hub.
SERVICE_PATH_KEYS = ("model", "encoder", "weights", "accelerate_config")


def resolve_global_paths(values: dict[str, Any], project_path: Path) -> dict[str, Any]:
    """Return the globals `values` with absolute paths."""
    resolved = dict(values)
    for key in PATHS:
        if values[key] is None:
            continue
        if key in PATH_LIST_GLOBALS and isinstance(values[key], list):
            resolved[key] = [_resolve_path(key, str(path), project_path) for path in values[key]]
        else:
            resolved[key] = _resolve_path(key, str(values[key]), project_path)
    return resolved


def _resolve_path(key: str, path: str, project_path: Path) -> str:
    if re.match(r"\w+://", path):
        other = "or s3://BUCKET/PREFIX" if key == "data_root" else "on this machine"
        raise UserError(f"`{key}` cannot be {path}. Give a path {other}.")
    return (project_path / Path(path).expanduser()).resolve().as_posix()


def resolve_catalog_paths(entries: dict[str, Any], project_path: Path) -> dict[str, Any]:
    """Return the catalog's `entries` with the paths made absolute that Kedro leaves relative."""
    resolved = dict(entries)
    for name, entry in entries.items():
        if isinstance(entry, dict) and str(entry.get("type")).startswith("scigram."):
            resolved[name] = _resolve_entry_paths(entry, project_path)
    return resolved


def _resolve_entry_paths(entry: dict[str, Any], project_path: Path) -> dict[str, Any]:
    resolved = dict(entry)
    for key, value in entry.items():
        if key in PATH_LIST_KEYS and isinstance(value, list):
            resolved[key] = [_join_path(project_path, path) for path in value]
        elif key == "sources" and isinstance(value, list):
            resolved[key] = [_resolve_source_path(source, project_path) for source in value]
        elif key in SERVICE_PATH_KEYS and isinstance(value, str):
            resolved[key] = _resolve_service_path(value, project_path)
    return resolved


def _resolve_service_path(value: str, project_path: Path) -> str:
    """Return `value` unchanged where it works as written, as it is in the service's identity."""
    if project_path == Path.cwd() or not (project_path / value).exists():
        return value
    return _join_path(project_path, value)


def _resolve_source_path(source: Any, project_path: Path) -> Any:
    if isinstance(source, dict) and "path" in source:
        return source | {"path": _join_path(project_path, source["path"])}
    return source


def _join_path(project_path: Path, value: Any) -> Any:
    """Return `value` as an absolute path. An invalid value is left for its dataset to report."""
    if not value or not isinstance(value, str):
        return value
    return (project_path / Path(value).expanduser()).as_posix()
