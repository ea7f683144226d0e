"""The word lists and templates that a package keeps in one file a language."""

from importlib.resources import files
from typing import Any

import yaml

LANGUAGE = "en"


def read_language_data(package: str) -> dict[str, Any]:
    """Return the content of the LANGUAGE file in `package`."""
    return yaml.safe_load(files(package).joinpath(f"{LANGUAGE}.yml").read_bytes())
