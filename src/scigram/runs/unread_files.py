"""Detection of files in conf/ that look like configuration, but that the loader does not read."""

import re
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from scigram.core.errors import UserError
from scigram.core.limits import check_yaml_depth
from scigram.readers.files import read_text, walk_files

CONFIG_SUFFIXES = (".yml", ".yaml", ".json")
# The user meant these as configuration. Any other suffix, such as `.bak` or `.md`, disables a file.
MISTAKEN_SUFFIXES = ("", ".txt", ".rtf", ".ymal", ".yam", ".yl", ".toml", ".ini", ".cfg", ".conf")
KINDS_BY_NAME = {
    **{kind: kind for kind in ("globals", "parameters", "catalog", "credentials")},
    "params": "parameters",
}


def check_unread_files(config: Any) -> None:
    """Raise UserError for a misnamed or misplaced file of the ConfigLoader `config`."""
    conf = Path(config.conf_source)
    directories = [conf / name for name in config.environments]
    files = [
        file for directory in directories if directory.is_dir() for file in walk_files(directory)
    ]
    for path in conf.iterdir():
        if path.is_file() and not path.name.startswith("."):
            files.append(path)
        elif _is_misspelled_local(path, directories):
            raise UserError(f"Nothing reads the directory {path}. Rename it to {conf / 'local'}.")
    read_files = {file for directory in directories for file in config.list_files(directory)}
    for file in sorted(set(files) - read_files):
        fix = _suggest_fix(file, config)
        if fix and not _is_referenced(file, config):
            raise UserError(
                f"Nothing reads {file}, so its settings would be ignored. To use it, {fix}. "
                "To disable it, add .bak to its name."
            )


def _is_misspelled_local(path: Path, directories: list[Path]) -> bool:
    if path.name == "local" or path.name.lower() not in ("local", "locals"):
        return False
    return not any(directory.exists() and path.samefile(directory) for directory in directories)


def _suggest_fix(file: Path, config: Any) -> str | None:
    """Return how to make the loader read `file`, or None if it is not configuration."""
    conf = Path(config.conf_source)
    directory, *subpath = file.relative_to(conf).parts
    if "prompts" in subpath:
        if directory == config.base_env or not (conf / config.base_env).joinpath(*subpath).exists():
            return None
        return "copy the prompt's catalog entry to catalog.yml and set its `filepath` to this file"
    if file.suffix.lower() not in (*CONFIG_SUFFIXES, *MISTAKEN_SUFFIXES):
        return None
    kind = _infer_kind_from_name(file) or _infer_kind_from_keys(file, config)
    if kind is None:
        return None
    target = conf / (directory if subpath else "local") / f"{kind}.yml"
    if target.exists() and not target.samefile(file):
        return f"move its settings to {target}"
    return f"rename it to {target.name if target.parent == file.parent else target}"


def _infer_kind_from_name(file: Path) -> str | None:
    first_word = re.split("[^a-z]", file.name.lower())[0]
    matches = get_close_matches(first_word, KINDS_BY_NAME, n=1, cutoff=0.8)
    return KINDS_BY_NAME[matches[0]] if matches else None


def _infer_kind_from_keys(file: Path, config: Any) -> str | None:
    if not {suffix.lower() for suffix in file.suffixes} & set(CONFIG_SUFFIXES):
        return None
    try:
        text = read_text(file)
        check_yaml_depth(text, file)
        values = yaml.load(text, Loader=yaml.CBaseLoader)
    except UserError, yaml.YAMLError:
        return None
    if not isinstance(values, dict) or file.stem == "logging":
        return None
    if values.keys() & config["globals"].keys():
        return "globals"
    entries = [entry for entry in values.values() if isinstance(entry, dict)]
    if any(str(entry.get("type")).endswith("Dataset") for entry in entries):
        return "catalog"
    return "parameters" if values.keys() & config["parameters"].keys() else None


def _is_referenced(file: Path, config: Any) -> bool:
    """Return True if the catalog names `file`, as it names a prompt or an Accelerate config."""
    conf = Path(config.conf_source)
    catalogs = [read_text(path) for path in conf.glob("*/catalog*.yml") if path != file]
    values = re.sub("#.*", "", "\n".join(catalogs)) + str(config["catalog"])
    return file.relative_to(conf.parent).as_posix() in values
