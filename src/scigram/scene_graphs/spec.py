"""The content of a synthetic diagram, before it has a layout or a style."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

from scigram.scene_graphs.graph import DiagramType


class Frozen(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Link(Frozen):
    source: int  # an index into `DiagramSpec.labels`
    target: int
    directed: bool = True
    text: str = ""


class Group(Frozen):
    text: str
    members: tuple[int, ...]  # indexes into `DiagramSpec.labels`


class Edit(Frozen):
    """The one difference between a diagram and its counterfactual."""

    kind: Literal["reverse_links", "swap_labels", "swap_values"]
    # Into `links` (one link, or all of them), or the two labels, or the two rows of `values`.
    indexes: tuple[int, ...]


class DiagramSpec(Frozen):
    """What to draw. Each diagram type reads `labels` and the fields that are listed here.

    - chain, cycle, tree, network, flow_chart: `links`, and any disjoint `groups` as frames.
    - parts: none. The labels name parts of one object.
    - layers: none. The labels are in order, from the top or the outside.
    - venn: two or three `groups`. A label may be in several, or in none.
    - table: `series` as column headers, and `cells`.
    - bar_chart, line_chart, pie_chart: `series` (empty for one unnamed series), and `values`.
    - timeline, forces: one of `values` per label, as its date or magnitude.
    - circuit: none. The labels name components.
    """

    diagram_type: DiagramType
    labels: tuple[str, ...]
    title: str = ""
    links: tuple[Link, ...] = ()
    groups: tuple[Group, ...] = ()
    series: tuple[str, ...] = ()
    values: tuple[tuple[float, ...], ...] = ()  # a row per label, a column per series
    cells: tuple[tuple[str, ...], ...] = ()  # likewise
    label_axis: str = ""  # the title of the labels' axis or column
    value_axis: str = ""  # the title of the values' axis, with any unit
    images: tuple[str, ...] = ()  # SHA-256s of the book's images, to crop as decoration
    # A renderer lays out the unedited content, with space for `edit`, and then draws `apply_edit`.
    # The two images of a pair therefore differ only where the edit is.
    edit: Edit | None = None
    is_counterfactual: bool = False

    def apply_edit(self) -> Self:
        """Return the content to draw, which differs from this spec only if `is_counterfactual`."""
        if not (self.is_counterfactual and self.edit):
            return self
        indexes = self.edit.indexes
        if self.edit.kind == "reverse_links":
            links = [
                link.model_copy(update={"source": link.target, "target": link.source})
                if index in indexes
                else link
                for index, link in enumerate(self.links)
            ]
            return self.model_copy(update={"links": tuple(links)})
        if self.edit.kind == "swap_labels":
            return self.model_copy(update={"labels": _swap_items(self.labels, *indexes)})
        field = "cells" if self.cells else "values"
        return self.model_copy(update={field: _swap_items(getattr(self, field), *indexes)})


def _swap_items[Item](items: tuple[Item, ...], first: int, second: int) -> tuple[Item, ...]:
    swapped = list(items)
    swapped[first], swapped[second] = items[second], items[first]
    return tuple(swapped)
