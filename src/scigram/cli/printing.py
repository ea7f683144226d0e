"""The commands' common table style."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table


def print_table(
    names: Sequence[str], amounts: Sequence[str], rows: Iterable[Sequence[str]]
) -> None:
    """Print `rows` under the text columns `names` and the right-aligned columns `amounts`."""
    numbers = (Column(amount, justify="right") for amount in amounts)
    table = Table(*names, *numbers, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*row)
    Console(markup=False, highlight=False, width=160).print(table)
