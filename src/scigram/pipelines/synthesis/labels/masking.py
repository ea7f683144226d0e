"""Selection of the labels that can be masked without revealing or obscuring the answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from scigram.gates import kept
from scigram.images.bounding_box import BoundingBox
from scigram.pipelines.synthesis.labels.layout import DiagramLayout, analyze_layout
from scigram.pipelines.synthesis.labels.markers import (
    generate_markers_at_leader,
    place_marker_near_drawing,
    shift_marker_outward,
)
from scigram.pipelines.synthesis.labels.words import contains_label
from scigram.scene_graphs.parsing.foreground import (
    MAX_BACKGROUND_CONTRAST,
    TextRegion,
    extract_text_region,
    shrink_ocr_box,
)
from scigram.scene_graphs.parsing.leader_lines import LeaderLine, find_leader_lines

LEADER_FIELDS = ("x", "y", "width", "colour")  # the fields that `paint` needs
TIP_RADIUS = 0.5  # line heights within which foreground belongs to a leader's end


@dataclass(frozen=True)
class MaskableLabel:
    """A label that can be replaced by a marker."""

    text: str
    inpaint_box: BoundingBox
    marker: BoundingBox
    leader: LeaderLine | None

    def build_mask(self, letter: str) -> dict[str, Any]:
        """Return the stored description of this label's mask, as `paint` takes it."""
        leader = self.leader and {key: getattr(self.leader, key) for key in LEADER_FIELDS}
        return {"letter": letter, "wipe": self.inpaint_box, "badge": self.marker, "leader": leader}

    def has_collision(self, other: MaskableLabel) -> bool:
        return any(
            a.overlaps(b) for a in self._list_covered_boxes() for b in other._list_covered_boxes()
        )

    def _list_covered_boxes(self) -> list[BoundingBox]:
        """Return the boxes of the marker and of the leader line's extension to it."""
        if not self.leader:
            return [self.marker]
        points = np.linspace((self.leader.x, self.leader.y), self.marker.centre, 8)
        return [
            self.marker,
            *(BoundingBox.from_centre(x, y, self.marker.width * 2 // 3) for x, y in points),
        ]


def find_maskable_labels(
    texts: pd.DataFrame, pixels: np.ndarray, min_count: int
) -> list[MaskableLabel]:
    """Return the labels with leader lines or, if they are under `min_count`, those without.

    The two are never mixed: among leaders or boxes, a text with neither is usually an annotation.
    """
    results = classify_labels(texts, pixels)
    labels = [result for result in results if isinstance(result, MaskableLabel)]
    with_leaders = [label for label in labels if label.leader]
    if max(len(with_leaders), results.count("boxed")) >= min_count:
        return with_leaders
    return [label for label in labels if not label.leader]


def classify_labels(texts: pd.DataFrame, pixels: np.ndarray) -> list[MaskableLabel | str]:
    """Return, for each kept row of `texts`, a maskable label or the reason that it is not one."""
    height = float(kept(texts)["line_height"].median())
    # Drop OCR false positives, such as an "8" in a dividing cell or a "+" at a leader's end.
    valid_texts = texts[texts["text"].str.contains(r"\w.*\w") & (texts["line_height"] < 3 * height)]
    layout = analyze_layout(
        pixels, [BoundingBox.from_object(row) for row in valid_texts.itertuples()], height
    )
    results: list[MaskableLabel | str] = []
    for label in kept(texts).itertuples():
        name = str(label.text)
        is_repeated = sum(contains_label(text, name) for text in texts["text"]) > 1
        results.append(
            "repeated"
            if is_repeated
            else _classify_label(name, BoundingBox.from_object(label), layout)
        )
    return results


def _classify_label(name: str, box: BoundingBox, layout: DiagramLayout) -> MaskableLabel | str:
    others = [other for other in layout.texts if other != box]
    region = extract_text_region(layout.pixels, box, layout.line_height)
    leaders = find_leader_lines(region, others)
    if not leaders:
        return _classify_label_without_leader(name, region, layout, others)
    leader, *rest = sorted(leaders, key=lambda p: region.text.compute_distance(p.x, p.y))
    if any(
        np.hypot(p.x - leader.x, p.y - leader.y) > TIP_RADIUS * layout.line_height for p in rest
    ):
        return "several_leaders"
    if not layout.shape_mask[
        BoundingBox.from_centre(*leader.compute_point(TIP_RADIUS * layout.line_height), 3).slices
    ].any():
        return "nothing_drawn"
    marker = next(
        (
            b
            for b in generate_markers_at_leader(leader, layout)
            if _is_marker_clear(b, leader, region, others)
        ),
        None,
    )
    if marker is None or not _can_inpaint(region, leader):
        return "crowded"
    if not rest:  # a marker between two leader lines must keep touching both
        marker = shift_marker_outward(marker, leader, region.text, layout, others)
    return MaskableLabel(name, region.text, marker, leader)


def _classify_label_without_leader(
    name: str, region: TextRegion, layout: DiagramLayout, others: Sequence[BoundingBox]
) -> MaskableLabel | str:
    """Return a maskable label if the text is adjacent to the drawing, or else the reason."""
    if layout.is_boxed(region.text):
        return "boxed"
    if name.isupper() or _is_heading(region.text, others):
        return "title"
    marker = place_marker_near_drawing(region.text, layout)
    if marker is None:
        return "nothing_drawn"
    is_clear = _is_marker_clear(marker, None, region, others) and _can_inpaint(region, None)
    return MaskableLabel(name, region.text, marker, None) if is_clear else "crowded"


def _is_heading(text: BoundingBox, others: Sequence[BoundingBox]) -> bool:
    """Return True if `text` is above all `others`."""
    return all(other.centre[1] > text.bottom for other in others)


def _is_marker_clear(
    marker: BoundingBox,
    leader: LeaderLine | None,
    region: TextRegion,
    others: Sequence[BoundingBox],
) -> bool:
    return not _has_other_foreground(marker, leader, region) and not any(
        marker.overlaps(shrink_ocr_box(o)) for o in others
    )


def _can_inpaint(region: TextRegion, leader: LeaderLine | None) -> bool:
    """Return True if inpainting would cut only `leader`, and leave no visible patch or glyph."""
    border = np.zeros_like(region.foreground)
    border[region.get_slices(region.text.pad_pixels(3))] = True
    border[region.get_slices(region.text)] = False
    is_plain = np.percentile(region.contrast[border], 75) <= MAX_BACKGROUND_CONTRAST
    return bool(is_plain) and not _has_other_foreground(region.text.pad_pixels(1), leader, region)


def _has_other_foreground(box: BoundingBox, leader: LeaderLine | None, region: TextRegion) -> bool:
    """Return True if `box` has more than one foreground pixel apart from the end of `leader`."""
    points = region.find_foreground_points(box)
    if leader:
        points = points[
            np.hypot(*(points - (leader.x, leader.y)).T) > TIP_RADIUS * region.line_height
        ]
    return len(points) > 1
