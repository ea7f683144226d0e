"""The plot area of a chart with axes, and the conversion of a position in it to a mark."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Mark, Node
from scigram.scene_graphs.parsing.charts.legend import LegendEntry
from scigram.scene_graphs.parsing.charts.numbers import Number
from scigram.scene_graphs.parsing.charts.scales import Scale, X, Y
from scigram.scene_graphs.parsing.confidence import CONFIRMED, UNCERTAIN

MAX_RELATIVE_ERROR = 0.05
MAX_EXTRAPOLATION = 0.5  # beyond the first or last tick, in steps


@dataclass(frozen=True)
class PlotArea:
    pixels: np.ndarray  # of the whole image
    scale: Scale  # of the values
    nodes: Sequence[Node]
    numbers: Sequence[Number]
    legend: Sequence[LegendEntry]

    @property
    def value_range(self) -> tuple[float, float]:
        """The lowest and highest position at which the scale is known to hold."""
        positions = sorted(self.scale.positions)
        margin = MAX_EXTRAPOLATION * np.diff(positions).min()
        return positions[0] - margin, positions[-1] + margin

    @property
    def baseline(self) -> float:
        """The position of zero, even if OCR missed its label, or else of the first tick."""
        scale = self.scale
        has_zero = not scale.is_log and scale.ticks[0].value <= scale.step * 1.01
        return scale.compute_position(0) if has_zero else scale.positions[0]

    def list_categories(self) -> list[Node]:
        """Return the row of texts below the plot, or the column left of it."""
        baseline = (min if self.scale.axis == X else max)(self.baseline, self.scale.positions[0])
        height, labels = self.scale.text_height, self.scale.label_box
        nodes = self.nodes
        if self.scale.axis == X:
            nodes = [n for n in nodes if n.bbox.right < baseline and n.bbox.bottom < labels.top]
            nodes = [n for n in nodes if n.bbox.height < max(2 * n.bbox.width, 2 * height)]
            return sorted(nodes, key=lambda node: node.bbox.top)
        nodes = [n for n in nodes if n.bbox.centre[X] > labels.right and n.bbox.top > baseline]
        top = min((node.bbox.top for node in nodes), default=0)
        row = [node for node in nodes if node.bbox.top < min(top, baseline + 2 * height) + height]
        return sorted(row, key=lambda node: node.bbox.left)

    def create_mark(
        self, category: Node, series: Node | None, position: float, error: float, bbox: BoundingBox
    ) -> Mark:
        """Return the mark at `position`, which is known within `error` pixels.

        It takes the value that is printed next to it, if that agrees with the scale.
        """
        scale, (low, high) = self.scale, self.value_range
        value, error = scale.round_value(position), error + scale.error
        value_error = abs(scale.compute_value(position + error) - scale.compute_value(position))
        is_on_tick = any(tick.value == value for tick in scale.ticks) and error < 2 * scale.error
        is_precise = is_on_tick or value_error <= MAX_RELATIVE_ERROR * abs(value)
        end = (position, bbox.centre[Y]) if scale.axis == X else (bbox.centre[X], position)
        printed = [
            number
            for number in self.numbers
            if number not in scale.ticks
            and number.bbox != category.bbox
            and number.bbox.compute_distance(*end) < 1.5 * scale.text_height
            and (number.value > 0 or not scale.is_log)
            and abs(scale.compute_position(number.value) - position) <= error + 1
        ]
        is_printed = len(printed) == 1
        is_certain = is_printed or (is_precise and low <= position <= high)
        return Mark(
            category=category.id,
            series=series.id if series else None,
            value=printed[0].value if is_printed else value,
            text=printed[0].text if is_printed else None,
            bbox=bbox,
            confidence=CONFIRMED if is_certain else UNCERTAIN,
        )
