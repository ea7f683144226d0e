"""What a node declares about its tables, so that `scigram plan` can sample and extrapolate them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

ATTRIBUTE = "cost_drivers"


@dataclass(frozen=True, kw_only=True)
class CostDrivers:
    """A decorator for a node function. It leaves the function's behaviour unchanged.

    A node that declares nothing is sampled by the rows of its first input table. The first three
    fields are inherited downstream, so only the node that introduces a column declares it.

    Attributes:
        image_column: An output column of image SHA-256s. All tables are sampled on the same images.
        weight_column: An output column whose values are weighted as images, but not sampled so.
        group_column: An output column whose groups are sampled whole.
        max_rows_option: The field of the node's options that limits the rows of its outputs.
        context_column: An input column of lists, drawn from another table, that the requests quote.
            If that table was sampled, the full run cannot reuse the pilot run's results.
        correct_output: Returns an output without the bias that sampled inputs have caused.
        correction_note: Shown with the estimate if `correct_output` changed an output.
    """

    image_column: str | None = None
    weight_column: str | None = None
    group_column: str | None = None
    max_rows_option: str | None = None
    context_column: str | None = None
    correct_output: Callable[[Any], Any] | None = None
    correction_note: str = ""

    def __call__[Function](self, function: Function) -> Function:
        setattr(function, ATTRIBUTE, self)
        return function


def get_cost_drivers(function: Callable[..., Any]) -> CostDrivers:
    """Return what `function`, or the function inside a `partial`, declares."""
    return getattr(getattr(function, "func", function), ATTRIBUTE, CostDrivers())
