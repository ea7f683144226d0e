"""The global `experiment`, which keeps the models and scores of several students side by side.

It names a subdirectory of 06_models and 08_reporting. The dataset's tables are shared.
"""

import re
from collections.abc import Collection
from typing import Any

from scigram.core.errors import UserError

# The catalog entries and parameter blocks that determine the student.
STUDENT_KEYS = {"student", "paper_student", "training", "paper_training"}


def resolve_experiment(configured: Any, environment: str | None, keys: Collection[str]) -> str:
    """Return the subdirectory's name, or "." for none. `keys` are those that `environment` sets."""
    if configured is None:
        shares_data_root = "data_root" not in keys
        changes_student = not STUDENT_KEYS.isdisjoint(keys)
        return environment if environment and changes_student and shares_data_root else "."
    if not re.fullmatch(r"\.|\w[\w.-]*", str(configured)):
        raise UserError(
            f"`experiment` cannot be {configured!r}, as it names a directory. "
            "Use letters, digits, underscores, periods and hyphens."
        )
    return str(configured)
