"""Configuration: `--params` reaches the globals, and the sample is the default curriculum."""

import operator
import re
from collections.abc import Set
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from kedro.config import MissingConfigException, OmegaConfigLoader
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from scigram.core.errors import UserError
from scigram.core.hashing import compute_digest
from scigram.readers.files import read_text
from scigram.runs.conf_files import ConfFiles
from scigram.runs.curriculum_exclusions import add_curriculum_exclusions
from scigram.runs.environments import PATHS, find_overridden_keys, select_local_globals
from scigram.runs.experiments import resolve_experiment
from scigram.runs.paths import resolve_global_paths
from scigram.runs.unread_files import CONFIG_SUFFIXES, check_unread_files

NEW_CONF_HINT = (
    "If conf/ is from an earlier release, or a file of it was deleted, run `scigram init NEW` and "
    "replace conf/base with NEW/conf/base. Keep your own settings in conf/local."
)


class ConfigLoader(OmegaConfigLoader):
    """Merges conf/base, conf/local, the named environment and `--params`, in that order."""

    def __init__(self, conf_source: str, env: str | None = None, **arguments: Any) -> None:
        conf = Path(conf_source)
        if env and conf.is_dir() and not (conf / env).is_dir():
            known = sorted(path.name for path in conf.iterdir() if path.is_dir())
            raise UserError(f"There is no environment `{env}`. Choose from: {', '.join(known)}.")
        # By kind of configuration, the keys of conf/local that the named environment overrides.
        self.overridden_keys: dict[str, list[str]] = {}
        self._environment_defaults: dict[str, Any] = {}
        arguments.setdefault("ignore_hidden", not conf.is_dir())  # `ConfFiles` omits them itself
        super().__init__(conf_source, env, **arguments)
        configured = self["globals"]
        _check_global_names(configured, conf)
        defaults: dict[str, Any] = dict.fromkeys([*PATHS, "ray"]) | {"sample": {}}
        values = _apply_runtime_params(defaults | configured, self.runtime_params)
        resolved = _apply_sample_defaults(values)
        self._default_path_keys = [
            key
            for key in PATHS
            if resolved[key] != values[key] or self._is_environment_default(key)
        ]
        self._relative_globals = _apply_working_copy(resolved)
        self.set_project_path(conf.absolute().parent)
        if "experiment" in values:
            keys = self._list_environment_keys()
            experiment = resolve_experiment(values["experiment"], env, keys)
            self._relative_globals["experiment"] = experiment
            # Assigned as a whole, since Kedro caches the globals until they are.
            self["globals"] = self["globals"] | {"experiment": experiment}
        if conf.is_dir():
            check_unread_files(self)

    def set_project_path(self, project_path: Path) -> None:
        """Resolve relative globals against `project_path`, by default the parent of conf/."""
        self.project_path = project_path
        self["globals"] = resolve_global_paths(self._relative_globals, project_path)

    @property
    def default_paths(self) -> dict[str, str]:
        """The paths that the user did not set: the sample's, or the environment's defaults."""
        return {key: self["globals"][key] for key in self._default_path_keys}

    @property
    def environments(self) -> list[str]:
        """The names of the directories that are read. A later one takes precedence."""
        names = [self.base_env, self.default_run_env, self.env or self.default_run_env]
        return list(dict.fromkeys(names))

    def __getitem__(self, key: str) -> dict[str, Any]:
        if key in self or key not in self.config_patterns:
            return super().__getitem__(key)
        config = self._merge_environments(key)
        # Every service receives the global `ray`, so that an entry need not name it.
        if key == "catalog" and self["globals"]["ray"] is not None:
            for entry in config.values():
                if isinstance(entry, dict) and str(entry.get("type")).endswith(".ServiceDataset"):
                    entry["default_ray"] = self["globals"]["ray"]
        if key == "catalog":
            add_curriculum_exclusions(config)
        return config

    def list_files(self, directory: Path) -> list[Path]:
        """Return the files in `directory` that are read, of every kind."""
        patterns = [pattern for patterns in self.config_patterns.values() for pattern in patterns]
        files = (file for pattern in patterns for file in directory.glob(pattern))
        return [file for file in files if file.suffix in CONFIG_SUFFIXES and file.is_file()]

    def _merge_environments(self, kind: str) -> dict[str, Any]:
        configs = {name: self._read_environment(name, kind) for name in self.environments}
        merged = configs.pop(self.base_env)
        local = configs.pop(self.default_run_env, {})
        named = configs.pop(self.env or "", {})
        layers = [local, named]
        if kind == "globals":
            defaults = named.pop("defaults", {})
            layers = [defaults, select_local_globals(local, named), named]
            self._environment_defaults = {
                key: value for key, value in defaults.items() if (local | named).get(key) is None
            }
        if kind == "catalog":
            self._check_entry_names(local.keys() | named.keys(), merged.keys())
        merge = _merge_nested_configs if self.merge_strategy.get(kind) == "soft" else operator.or_
        for layer in layers:
            merged = merge(merged, layer)
        self.overridden_keys[kind] = find_overridden_keys(kind, local, merged)
        return merged

    def _check_entry_names(self, names: Set[str], base_names: Set[str]) -> None:
        """Raise UserError for `techer`, with which the default teacher would run."""
        for name in sorted(names - base_names):
            for match in get_close_matches(name.lower(), base_names - names, n=1, cutoff=0.85):
                is_variant = match in name  # the user's own entry, such as `teacher2`
                if not is_variant and repr(name) not in str(self["parameters"]):
                    raise UserError(
                        f"Nothing uses the catalog entry `{name}`. Did you mean `{match}`? "
                        "If not, rename it."
                    )

    def _read_environment(self, name: str, kind: str) -> dict[str, Any]:
        # Kedro's public `__getitem__` calls these two private methods, but merges only two
        # environments. No public method locates one in an archive, or enables `runtime_params:`.
        directory = self._get_conf_env_path(name)
        self._register_runtime_params_resolver()
        try:
            return self.load_and_merge_dir_config(
                directory, self.config_patterns[kind], kind, set(), kind == "credentials"
            )
        except MissingConfigException as error:
            if name not in (self.base_env, self.env):
                return {}  # conf/local is optional
            raise UserError(f"The directory {directory} is missing. {NEW_CONF_HINT}") from error
        except (OmegaConfBaseException, ValueError) as error:  # ValueError: a key in two files
            cause = " ".join(str(error).split()).rstrip(".")
            raise UserError(f"Cannot load the {kind} in {directory}: {cause}.") from error

    def _list_environment_keys(self) -> list[str]:
        """Return the globals, catalog entries and parameter blocks that `--env` sets."""
        if not self.env or self.env in (self.base_env, self.default_run_env):
            return []
        kinds = ("globals", "catalog", "parameters")
        return [key for kind in kinds for key in self._read_environment(self.env, kind)]

    def _is_environment_default(self, key: str) -> bool:
        return key in self._environment_defaults and key not in self.runtime_params

    @staticmethod
    def _initialise_filesystem_and_protocol(conf_source: str) -> tuple[Any, str]:
        """Return `ConfFiles` for a directory. Kedro has no public way to set the file system."""
        files, protocol = OmegaConfigLoader._initialise_filesystem_and_protocol(conf_source)
        return ConfFiles() if protocol == "file" else files, protocol


def _merge_nested_configs(base: dict[str, Any], override: dict[str, Any]) -> Any:
    return OmegaConf.to_container(OmegaConf.unsafe_merge(base, override))


def _check_global_names(values: dict[str, Any], conf: Path) -> None:
    """Raise UserError for an unreferenced `curiculum`, with which the sample would run."""
    known = [*PATHS, "level", "field", "ray", "sample"]
    for key in map(str, values.keys() - known):
        matches = get_close_matches(key.lower(), known, n=1, cutoff=0.8)
        texts = map(read_text, conf.rglob("*.y*ml"))
        if matches and not any(f"globals:{key}" in text for text in texts):
            raise UserError(f"Nothing uses `{key}` of globals.yml. Did you mean `{matches[0]}`?")


def _apply_runtime_params(values: dict[str, Any], params: dict[str, Any]) -> dict[str, Any]:
    """Return the globals `values`, overridden by the `params` of the same names."""
    overrides = {key: value for key, value in params.items() if key in values}
    blocks = {
        key: values[key] | value
        for key, value in overrides.items()
        if isinstance(value, dict) and isinstance(values[key], dict)
    }
    return values | overrides | blocks


def _apply_sample_defaults(values: dict[str, Any]) -> dict[str, Any]:
    """Return `values` with the sample's paths as defaults, unless `curriculum` is set."""
    for key in PATHS:
        if values[key] == "":  # as an unset shell variable leaves it
            raise UserError(f"`{key}` is empty. Give it a path, or leave it out.")
    if values["curriculum"] is not None:
        return values
    if not values["sample"]:
        raise UserError(f"Neither `curriculum` nor `sample` is set in globals.yml. {NEW_CONF_HINT}")
    unset = {key for key in values["sample"] if values[key] is None}
    if values["papers"] is not None or values["figure_records"] is not None:
        unset -= {"papers", "open_questions"}  # the sample's must not join the user's own
    return values | {key: values["sample"][key] for key in unset}


def _apply_working_copy(values: dict[str, Any]) -> dict[str, Any]:
    """Return `values` with an S3 URL moved to `bucket`, and its local mirror as `data_root`."""
    match = re.fullmatch(r"s3://(?P<path>[^/].*?)/*", str(values["data_root"]), re.IGNORECASE)
    if not match:
        return values | {"bucket": None}
    path = match["path"]
    directory = (
        values["working_copy"] or f"data/s3/{path.rpartition('/')[2]}-{compute_digest(path)[:8]}"
    )
    return values | {"bucket": f"s3://{path}", "data_root": directory}
