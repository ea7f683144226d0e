"""The exception for invalid user input, and helpers that build its messages."""

import difflib
from collections.abc import Iterable
from typing import Any, get_args

import click
from pydantic import ValidationError


class UserError(click.ClickException):
    """Bad input. The message names the cause and the fix; the CLI prints it with no traceback."""


def suggest_name(name: str, known: Iterable[str]) -> str:
    """Return a sentence that suggests the closest of `known` to `name`, or lists them all."""
    choices = sorted(known)
    closest = difflib.get_close_matches(name, choices, n=1)
    return f"Did you mean `{closest[0]}`?" if closest else f"Choose from: {', '.join(choices)}."


def format_validation_error(error: ValidationError, model: Any, prefix: str = "") -> str:
    """Return a sentence for each invalid key or value in `error`."""
    problems = []
    for problem in error.errors():
        keys = [str(key) for key in problem["loc"]]
        name = ".".join([prefix, *keys] if prefix else keys)
        if problem["type"] == "extra_forbidden":
            problems.append(
                f"`{name}` does not exist. {suggest_name(keys[-1], _list_field_names(model, keys))}"
            )
        elif problem["type"] == "missing":
            problems.append(f"`{name}` needs a value.")
        else:
            problems.append(f"`{name}` cannot be {problem['input']!r}. {problem['msg']}.")
    return " ".join(problems)


def _list_field_names(model: Any, keys: list[str]) -> Iterable[str]:
    """Return the field names of the nested model that contains the last of `keys`."""
    for key in keys[:-1]:
        field = getattr(model, "model_fields", {}).get(key)
        hint = field.annotation if field else None
        model = next((part for part in get_args(hint) if hasattr(part, "model_fields")), hint)
    return getattr(model, "model_fields", {})
