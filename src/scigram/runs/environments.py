"""The precedence between conf/local and the environment that `--env` names.

The named environment wins, so that `--env gpu` always uses its models. Its globals under `defaults`
are the exception: conf/local wins over those.
"""

from collections.abc import Mapping
from typing import Any

PATHS = (
    *("data_root", "working_copy", "curriculum", "images", "benchmark", "train_questions"),
    *("papers", "figure_records", "open_questions", "prediction_files", "question_labels"),
)
CURRICULUM_GLOBALS = (*PATHS, "level", "field")


def select_local_globals(local: dict[str, Any], environment: dict[str, Any]) -> dict[str, Any]:
    """Return the globals of conf/local that apply under `environment`.

    If the two name different curricula, the local images, questions and `data_root` belong to the
    other curriculum, and are omitted.
    """
    curricula = {local.get("curriculum"), environment.get("curriculum")} - {None}
    if len(curricula) < 2:
        return local
    return {key: value for key, value in local.items() if key not in CURRICULUM_GLOBALS}


def find_overridden_keys(kind: str, local: dict[str, Any], merged: dict[str, Any]) -> list[str]:
    """Return the keys of `local` that have another value in `merged`.

    Globals and parameters merge key by key, and the other kinds entry by entry.
    """
    if kind in ("globals", "parameters"):
        local, merged = flatten_keys(local), flatten_keys(merged)
    return [key for key, value in local.items() if merged.get(key) != value]


def flatten_keys(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return the leaves of the nested mapping `values` by dotted key."""
    leaves: dict[str, Any] = {}
    for key, value in values.items():
        if isinstance(value, Mapping):
            leaves |= flatten_keys(value, f"{prefix}{key}.")
        else:
            leaves[f"{prefix}{key}"] = value
    return leaves
