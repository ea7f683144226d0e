"""Checks of the parameters, before anything runs.

Kedro accepts an unknown key, and reports an invalid value with a traceback.
"""

import inspect
from collections.abc import Collection, Mapping
from typing import Any

from kedro.pipeline import Pipeline
from pydantic import TypeAdapter, ValidationError

from scigram.core.errors import UserError, format_validation_error, suggest_name


def check_parameters(
    parameters: Mapping[str, Any],
    pipeline: Pipeline,
    global_names: Collection[str],
    runtime_names: Collection[str],
) -> None:
    """Raise UserError for a parameter that is unknown, invalid or in the wrong file."""
    types = _collect_parameter_types(pipeline)
    for name in sorted({name.split(".")[0] for name in types}.intersection(global_names)):
        raise UserError(f"`{name}` belongs in parameters.yml, not in a globals file.")
    for name in parameters:
        if name in global_names and name not in runtime_names:
            raise UserError(f"`{name}` belongs in globals.yml, not in a parameters file.")
    _check_block(parameters, {**types, **dict.fromkeys(global_names, Any)})


def _collect_parameter_types(pipeline: Pipeline) -> dict[str, Any]:
    """Return the type annotation of each dotted parameter name that a node reads."""
    types = {}
    for node in pipeline.nodes:
        arguments = inspect.signature(node.func).parameters.values()
        for name, argument in zip(node.inputs, arguments, strict=False):
            if name.startswith("params:"):
                is_annotated = argument.annotation is not argument.empty
                annotation = argument.annotation if is_annotated else Any
                types[name.removeprefix("params:")] = annotation
    return types


def _check_block(block: Mapping[str, Any], types: Mapping[str, Any], prefix: str = "") -> None:
    known = {name.removeprefix(prefix).split(".")[0] for name in types if name.startswith(prefix)}
    for key, value in block.items():
        name = f"{prefix}{key}"
        has_children = any(other.startswith(f"{name}.") for other in types)
        if has_children and not _is_pydantic_model(types.get(name)):
            if not isinstance(value, Mapping):
                raise UserError(f"`{name}` is a block of parameters. Set `{name}.KEY` instead.")
            _check_block(value, types, f"{name}.")
        elif name in types:
            try:
                TypeAdapter(types[name]).validate_python(value)
            except ValidationError as error:
                raise UserError(format_validation_error(error, types[name], name)) from error
        elif not str(key).startswith("_"):
            raise UserError(f"There is no parameter `{name}`. {suggest_name(str(key), known)}")


def _is_pydantic_model(annotation: Any) -> bool:
    return hasattr(annotation, "model_fields")
