"""The nodes of a pipeline."""

from collections.abc import Callable
from typing import Any

from kedro.pipeline import Node


def create_node(function: Callable[..., Any], inputs: list[str], outputs: str | list[str]) -> Node:
    """A node that bears its function's name."""
    return Node(function, inputs, outputs, name=function.__name__)
