"""The settings that differ between the saved tables' lineage and the current configuration."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import ndiff
from typing import Any

from kedro.pipeline.node import Node

from scigram.datasets.base import Origin, VersionedFile
from scigram.runs.environments import flatten_keys
from scigram.runs.origin import describe_settings

# The global that gives each catalog entry its path, where the two names differ.
GLOBALS_BY_ENTRY = {"image_folder": "images", "figure_files": "curriculum"}
MAX_PROMPT_LINES = 6


@dataclass(frozen=True)
class SettingChange:
    key: str
    old: Any
    new: Any
    is_prompt: bool = False

    def __str__(self) -> str:
        if not self.is_prompt:
            return f"{self.key}: {_format_value(self.old)} -> {_format_value(self.new)}"
        lines = ndiff(self.old.splitlines(), self.new.splitlines())
        changed_lines = [line for line in lines if line.startswith(("+", "-"))]
        if len(changed_lines) > MAX_PROMPT_LINES:
            changed_lines[MAX_PROMPT_LINES:] = ["..."]
        return "\n      ".join([f"{self.key}: its text changed", *changed_lines])


def find_setting_changes(nodes: Iterable[Node], catalog: Any) -> list[SettingChange]:
    """Return each setting of `nodes` that had another value when their outputs were saved."""
    changes: dict[str, SettingChange] = {}
    for node in nodes:
        old_origin = _read_origin(node, catalog)
        if old_origin is None:
            continue
        new_origin = describe_settings(node, catalog)
        old, new = (
            _flatten_settings(old_origin, new_origin),
            _flatten_settings(new_origin, old_origin),
        )
        for key in old | new:
            if old.get(key) != new.get(key):
                is_prompt = key in new_origin.prompts
                changes.setdefault(key, SettingChange(key, old.get(key), new.get(key), is_prompt))
    return list(changes.values())


def _read_origin(node: Node, catalog: Any) -> Origin | None:
    for dataset in map(catalog.get, node.outputs):
        lineage = dataset.read_lineage() if isinstance(dataset, VersionedFile) else None
        if lineage and lineage.origin:
            return lineage.origin
    return None


def _flatten_settings(origin: Origin, other: Origin) -> dict[str, Any]:
    """Return the settings of the inputs that `other` has too, by the key that the user sets."""
    settings: dict[str, Any] = {}
    for name, options in origin.options.items():
        if name in other.options:
            settings |= flatten_keys({name: options})
    for name, identity in origin.services.items():
        if name in other.services:
            settings |= flatten_keys({name: identity})
    for name, prompt in origin.prompts.items():
        if name in other.prompts:
            settings |= {name: prompt["text"], **prompt["values"]}
    for name, source in origin.sources.items():
        if name in other.sources:
            settings[GLOBALS_BY_ENTRY.get(name, name)] = get_source_path(source)
            settings[f"{name}.sources"] = source.get("sources")
            settings[f"{name}.more"] = source.get("files", [])[1:]
    return settings


def get_source_path(source: dict[str, Any]) -> str | None:
    """Return the path in an entry of `Origin.sources`, or None if it had none."""
    return source.get("filepath") or next(iter(source.get("files", [])), None)


def _format_value(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
