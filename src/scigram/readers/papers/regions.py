"""Assign a region of the page to each caption.

A caption is assigned the consecutive layout elements above, below or next to it, up to a text
region: body text, a heading or another caption. The region then grows over unassigned elements.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from scigram.images.bounding_box import BoundingBox, compute_enclosing_box
from scigram.readers.papers.captions import Caption
from scigram.readers.pdf.boxes import ABOVE, BELOW, measure_distances

# In points.
_DRAWING_GAP = 50  # the maximum gap within a figure, or between it and its caption
_TEXT_GAP = 14  # between a drawing and its labels, or a table and its notes
_MIN_HEIGHT = 14  # anything shorter is a rule or a stray line


class LayoutElement(NamedTuple):
    box: BoundingBox
    is_text: bool

    @property
    def is_drawing(self) -> bool:
        """Return True for a graphic that is larger than a speck or a footnote rule."""
        return not self.is_text and (self.box.height > 6 or self.box.width > 100)


@dataclass
class PageLayout:
    """One page's captions, layout elements and text regions."""

    captions: list[Caption]
    elements: list[LayoutElement]
    text_regions: list[BoundingBox]

    def find_full_page_figure(self) -> BoundingBox | None:
        """Return the box of the figure on a page without captions or body text, or None."""
        drawings = [element.box for element in self.elements if element.is_drawing]
        if (
            self.text_regions
            or not drawings
            or compute_enclosing_box(drawings).height < 2 * _DRAWING_GAP
        ):
            return None
        return compute_enclosing_box(element.box for element in self.elements)

    def __post_init__(self) -> None:
        self.stacks: dict[Caption, dict[int, list[LayoutElement]]] = {}
        for caption in self.captions:
            stacks = {side: self._build_stack(caption, side) for side in (ABOVE, BELOW)}
            self.stacks[caption] = {side: stack for side, stack in stacks.items() if stack}

    def _build_stack(self, caption: Caption, side: int) -> list[LayoutElement]:
        """Return the elements directly on one `side` of `caption`, the nearest first."""
        box = caption.box
        distances = (
            measure_distances(text_region, box, side)
            for text_region in self.text_regions
            if text_region.has_horizontal_overlap(box)
        )
        limit = min((near for near, far in distances if near > -2), default=1e9)
        clipped = (
            _clip_element(element, box, side, limit)
            for element in self.elements
            if element.box.has_horizontal_overlap(box)
        )
        elements = sorted(
            filter(None, clipped), key=lambda element: measure_distances(element.box, box, side)
        )
        stack = _take_contiguous_elements(elements, _compute_gaps(elements, box, side))
        if caption.kind == "figure":  # a rule at either end is part of a caption
            content_indexes = [
                index for index, element in enumerate(stack) if not _is_rule(element.box)
            ]
            stack = stack[content_indexes[0] : content_indexes[-1] + 1] if content_indexes else []
        is_substantial = sum(element.is_text for element in stack) > 1 or any(
            element.box.height > _MIN_HEIGHT for element in stack
        )
        return stack if is_substantial else []


def find_regions(page_layouts: list[PageLayout]) -> dict[Caption, BoundingBox]:
    """Return each caption's region.

    A caption with elements on both sides uses the side that most captions of its kind use.
    """
    side_votes: Counter[str] = Counter(figure=ABOVE)
    for page_layout in page_layouts:
        for caption, stacks in page_layout.stacks.items():
            side_votes[caption.kind] += sum(stacks)
    regions: dict[Caption, BoundingBox] = {}
    for page_layout in page_layouts:
        seeds = _partition_stacks(page_layout, _choose_sides(page_layout, side_votes))
        for caption in page_layout.captions:
            if caption not in seeds:
                seeds |= _find_lateral_region(caption, page_layout, list(seeds.values()))
        for caption in seeds:
            others = [box for other, box in seeds.items() if other is not caption]
            extents = {
                other: compute_enclosing_box([box, other.box]) for other, box in seeds.items()
            }
            extent, other_extents = extents.pop(caption), list(extents.values())
            candidates = [
                element
                for element in page_layout.elements
                if not _is_nearer_to_other_region(other_extents, element.box, extent)
            ]
            seeds[caption] = _grow_region(
                seeds[caption], caption, candidates, page_layout.text_regions + others
            )
        regions |= seeds
    return regions


def _choose_sides(page_layout: PageLayout, side_votes: Counter[str]) -> dict[Caption, int]:
    """Return each caption's side. Captions with the fewest available sides are assigned first."""
    candidate_sides = {
        caption: set(stacks) for caption, stacks in page_layout.stacks.items() if stacks
    }
    sides, assigned = {}, set[LayoutElement]()
    while candidate_sides:
        available_sides = {
            caption: [
                side
                for side in candidate_sides[caption]
                if page_layout.stacks[caption][side][0] not in assigned
            ]
            for caption in candidate_sides
        }
        caption = min(candidate_sides, key=lambda caption: len(available_sides[caption]))
        majority_side = ABOVE if side_votes[caption.kind] < 0 else BELOW
        choices = available_sides[caption] or list(candidate_sides[caption])
        sides[caption] = majority_side if majority_side in choices else choices[0]
        assigned |= set(page_layout.stacks[caption][sides[caption]])
        del candidate_sides[caption]
    return sides


def _partition_stacks(
    page_layout: PageLayout, sides: dict[Caption, int]
) -> dict[Caption, BoundingBox]:
    """Return each caption's initial region. A stack between two is split at its widest gap."""
    stacks = {caption: page_layout.stacks[caption][side] for caption, side in sides.items()}
    for upper in (caption for caption in sides if sides[caption] == BELOW):
        for lower in (caption for caption in sides if sides[caption] == ABOVE):
            if set(stacks[upper]) & set(stacks[lower]):
                both = sorted({*stacks[upper], *stacks[lower]}, key=lambda element: element.box.top)
                gaps = _compute_gaps(both, upper.box, BELOW)
                split_index = max(range(1, len(both)), key=gaps.__getitem__, default=0)
                stacks[upper], stacks[lower] = both[:split_index], both[split_index:]
    return {
        caption: compute_enclosing_box(element.box for element in stack)
        for caption, stack in stacks.items()
        if stack
    }


def _find_lateral_region(
    caption: Caption, page_layout: PageLayout, assigned: list[BoundingBox]
) -> dict[Caption, BoundingBox]:
    candidates = [
        element.box
        for element in page_layout.elements
        if element.is_drawing
        and max(element.box.width, element.box.height) > _MIN_HEIGHT
        and element.box.has_vertical_overlap(caption.box.pad(_TEXT_GAP))
        and not element.box.has_horizontal_overlap(caption.box)
        and element.box.overlaps(caption.box.pad(2 * _DRAWING_GAP))
        and not any(map(element.box.overlaps, assigned))
    ]
    if not candidates:
        return {}
    return {caption: max(candidates, key=lambda box: box.width * (box.height + 1))}


def _is_nearer_to_other_region(
    others: list[BoundingBox], box: BoundingBox, region: BoundingBox
) -> bool:
    """Return True if `box`, such as an axis title, is nearer to one of `others` than `region`."""

    def measure_distance(target: BoundingBox) -> float:
        return max(target.left - box.right, box.left - target.right)

    return any(
        other.has_vertical_overlap(box) and measure_distance(other) < measure_distance(region)
        for other in others
    )


def _grow_region(
    region: BoundingBox,
    caption: Caption,
    elements: list[LayoutElement],
    text_regions: list[BoundingBox],
) -> BoundingBox:
    """Return `region` expanded over nearby `elements`, without overlapping `text_regions`."""
    text_regions = [
        text_region.pad(-1)
        for text_region in text_regions
        if not text_region.pad(-1).overlaps(region)
    ]
    is_lateral = region.has_vertical_overlap(caption.box.pad(-2))
    if caption.kind == "table" and any(
        _is_table_wide_rule(element, region) for element in elements
    ):
        elements = [element for element in elements if element.box.has_horizontal_overlap(region)]
    while True:
        previous = region
        for element in elements:
            if _is_near_region(element, region, caption, is_lateral):
                expanded = compute_enclosing_box([region, element.box])
                if expanded != region and not any(map(expanded.overlaps, text_regions)):
                    region = expanded
        if region == previous:
            return region


def _is_table_wide_rule(element: LayoutElement, region: BoundingBox) -> bool:
    """Return True if `element` is a rule or grid across `region`, which gives the table's width."""
    return (
        element.is_drawing
        and element.box.overlaps(region)
        and element.box.width > 0.9 * region.width
    )


def _is_near_region(
    element: LayoutElement, region: BoundingBox, caption: Caption, is_lateral: bool
) -> bool:
    box = element.box
    if caption.kind == "table" and not is_lateral:
        # Rules and text columns can widen a table; its height is fixed.
        rows = region.pad(_TEXT_GAP / 2)
        is_part = element.is_text or box.width > box.height
        is_near = box.overlaps(region.pad(2 * _DRAWING_GAP if element.is_text else _TEXT_GAP))
        return is_part and is_near and rows.top < box.top and box.bottom < rows.bottom
    if caption.kind == "figure" and _is_rule(box) and not box.overlaps(region):
        return False
    is_panel = element.is_drawing and (is_lateral or box.has_vertical_overlap(region))
    gap = 2 * _DRAWING_GAP if is_panel and not is_lateral else _TEXT_GAP * (1 + is_panel)
    return box.overlaps(region.pad(gap))


def _take_contiguous_elements(
    elements: list[LayoutElement], gaps: list[float]
) -> list[LayoutElement]:
    """Return `elements` up to the first wide gap, or a narrow gap after the last drawing."""
    end = next((index for index, gap in enumerate(gaps) if gap > _DRAWING_GAP), len(elements))
    last = max((index for index in range(end) if elements[index].is_drawing), default=0)
    return elements[: next((i for i in range(last + 1, end) if gaps[i] > _TEXT_GAP), end)]


def _compute_gaps(elements: list[LayoutElement], caption: BoundingBox, side: int) -> list[float]:
    """Return the gap before each of `elements`."""
    distances = [measure_distances(element.box, caption, side) for element in elements]
    extents = accumulate((far for _, far in distances), max, initial=0.0)
    return [near - extent for (near, _), extent in zip(distances, extents, strict=False)]


def _clip_element(
    element: LayoutElement, caption: BoundingBox, side: int, limit: float
) -> LayoutElement | None:
    """Return the part of `element` between `caption` and `limit`; shading may extend past both."""
    near, far = measure_distances(element.box, caption, side)
    if near > -2 and far < limit + 2:
        return element
    near, far = max(near, 0), min(far, limit)
    if far - near < _MIN_HEIGHT:
        return None
    top = caption.top - far if side == ABOVE else caption.bottom + near
    return element._replace(box=element.box._replace(top=top, bottom=top + far - near))


def _is_rule(box: BoundingBox) -> bool:
    return box.height < 4 and box.width > 100
