"""Recognise the directories that scigram wrote, which are never input."""

import json
import re
from pathlib import Path

_LAYER = re.compile(r"01_raw|02_intermediate|03_primary|06_models|08_reporting")
# A run creates the first before it reads any input. A copy may have only the second.
_DATA_ROOT_MARKERS = (".lock", "02_intermediate/journal.sqlite")


def is_output_directory(directory: Path, input_root: Path) -> bool:
    """Return True for a layer of any `data_root`, and for a saved table or export anywhere.

    `01_raw` holds the user's files, so it is input if `input_root` is its `data_root`.
    """
    directory = directory.resolve()
    if _LAYER.fullmatch(directory.name) and _is_data_root(directory.parent):
        return directory.name != "01_raw" or directory.parent != input_root.resolve()
    return _has_lineage(directory)


def _is_data_root(directory: Path) -> bool:
    return any((directory / marker).is_file() for marker in _DATA_ROOT_MARKERS)


def _has_lineage(directory: Path) -> bool:
    try:
        lineage = json.loads((directory / "lineage.json").read_bytes())
    except OSError, ValueError:
        return False
    return isinstance(lineage, dict) and {"format_version", "made_from"} <= lineage.keys()
