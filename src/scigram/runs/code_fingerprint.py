"""The fingerprint of the code that a node runs, in scigram or in a user's own modules."""

import inspect
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

from kedro.pipeline.node import Node
from pydantic import BaseModel

from scigram.core.hashing import compute_digest
from scigram.core.import_graph import ImportGraph
from scigram.datasets.base import InputDataset, OutputDataset
from scigram.datasets.services import ServiceDataset


def compute_code_fingerprint(node: Node, catalog: Any, graph: ImportGraph) -> str:
    """Return a digest of the code of `node`'s function, its datasets and its services.

    The module that builds the pipeline imports every node, so it is left out. The order of the
    inputs and outputs, which that module sets, is included instead.
    """
    classes: set[type] = set()
    for name in [*node.inputs, *node.outputs]:
        dataset = catalog.get(name)
        if isinstance(dataset, InputDataset | OutputDataset):
            classes.add(type(dataset))
        if isinstance(dataset, ServiceDataset):
            classes.update(_list_model_classes(dataset.service))
    class_digests = sorted({graph.compute_digest(cls.__module__) for cls in classes})
    function_parts = list(_describe_value(node.func, graph, visited=set()))
    return compute_digest(function_parts, class_digests, node.inputs, node.outputs)


def _list_model_classes(value: Any) -> Iterator[type]:
    """Yield the class of a service, and those of the services and options in its fields."""
    if isinstance(value, BaseModel):
        yield type(value)
        value = [getattr(value, name) for name in type(value).model_fields]
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _list_model_classes(item)


def _describe_value(value: Any, graph: ImportGraph, visited: set[int]) -> Iterator[str]:
    """Yield strings that identify a constant, or the code of a callable and what it is bound to."""
    if isinstance(value, str | bytes | int | float | None):
        yield repr(value)
    elif isinstance(value, list | tuple | dict):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _describe_value(item, graph, visited)
    elif isinstance(value, partial):
        yield from _describe_value([value.func, value.args, value.keywords], graph, visited)
    elif inspect.ismodule(value):
        yield graph.compute_digest(value.__name__)
    elif callable(value) and id(value) not in visited:
        visited.add(id(value))
        yield from _describe_callable(value, graph, visited)


def _describe_callable(function: Any, graph: ImportGraph, visited: set[int]) -> Iterator[str]:
    definition = function if hasattr(function, "__qualname__") else type(function)
    module = getattr(definition, "__module__", None) or "builtins"
    yield from (definition.__qualname__, graph.compute_digest(module))
    if not inspect.isfunction(function):
        return
    has_file = hasattr(sys.modules.get(module), "__file__")
    if not has_file:  # defined in a notebook
        yield _read_source(function)
    if function.__closure__ or not has_file:
        variables = inspect.getclosurevars(function)
        values = variables.nonlocals if has_file else {**variables.globals, **variables.nonlocals}
        for _, value in sorted(values.items()):
            if not isinstance(value, list | dict):  # which the function may mutate
                yield from _describe_value(value, graph, visited)


def _read_source(function: Any) -> str:
    try:
        return inspect.getsource(function)
    except OSError:
        code = function.__code__
        return repr((code.co_code, code.co_consts, code.co_names))
