"""Assignment of a figure's texts to its lettered panels, which blank gutters separate."""

import re
from collections.abc import Sequence
from string import ascii_lowercase

import numpy as np

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Node
from scigram.scene_graphs.parsing.foreground import MAX_BACKGROUND_CONTRAST, compute_contrast

MIN_GUTTER_RATIO = 1.5  # of the widest gutter between two panels to the next
MAX_LETTER_OFFSET = 0.2  # from its panel's centre or left side, as a fraction of the width


def assign_panels(nodes: Sequence[Node], pixels: np.ndarray, book_text: str) -> list[Node] | None:
    """Return `nodes` with their panels' ids as `groups`, or None if a panel is uncertain."""
    letters = [node for node in nodes if node.role == "group"]
    names = "".join(sorted(node.text.strip("()").lower() for node in letters))
    cited = set(re.findall(r"\(([a-h])\)", book_text))
    if len(letters) < 2 or not ascii_lowercase.startswith(names) or cited - set(names):
        return None
    foreground = compute_contrast(pixels, np.median(pixels[0], axis=0)) > MAX_BACKGROUND_CONTRAST
    is_below = min(node.bbox.top for node in letters) > len(pixels) - max(
        node.bbox.bottom for node in letters
    )
    panels = _split_region(BoundingBox.from_array(pixels), letters, foreground, is_below)
    if len(panels) != len(letters):
        return None
    assigned = []
    for node in nodes:
        (panel_id, *_) = (key for key, box in panels.items() if box.contains_centre_of(node.bbox))
        update = {"shape_bbox": panels[node.id]} if node in letters else {"groups": (panel_id,)}
        assigned.append(node.model_copy(update=update))
    return assigned


def _split_region(
    region: BoundingBox, letters: Sequence[Node], foreground: np.ndarray, is_below: bool
) -> dict[str, BoundingBox]:
    """Return the panel of each of `letters` in `region`, omitting those that are uncertain."""
    if len(letters) == 1:
        return {letters[0].id: region} if _is_aligned(letters[0].bbox, region, foreground) else {}
    for axis in (1, 0):
        position = _find_gutter(region, letters, foreground, axis, is_below)
        if position is not None:
            first, second = list(region), list(region)
            first[axis + 2] = second[axis] = position
            panels: dict[str, BoundingBox] = {}
            for part in (BoundingBox(*first), BoundingBox(*second)):
                inside = [node for node in letters if part.contains_centre_of(node.bbox)]
                panels |= _split_region(part, inside, foreground, is_below)
            return panels
    return {}


def _find_gutter(
    region: BoundingBox, letters: Sequence[Node], foreground: np.ndarray, axis: int, is_below: bool
) -> float | None:
    """Return the x (`axis` 0) or y of the blank band between the first letters and the rest."""
    boxes = [node.bbox for node in letters]
    start = min(box[axis + 2] for box in boxes)
    end = min((box[axis] for box in boxes if box[axis] > start), default=start)
    is_blank = np.pad(~foreground[region.slices].any(axis=axis), 1)
    bands = np.flatnonzero(np.diff(is_blank)).reshape(-1, 2) + region[axis]
    bands = bands[(bands[:, 1] > start - 3) & (bands[:, 0] < end + 3)]
    if end == start or not len(bands):
        return None
    if axis == 1:  # a row of panels ends right after its letters, or starts right before them
        band = bands[0 if is_below else -1]
        distance = band[0] - start if is_below else end - band[1]
        return float(band.mean()) if distance < boxes[0].height else None
    widths = bands[:, 1] - bands[:, 0]
    is_clear = (widths * MIN_GUTTER_RATIO > widths.max()).sum() == 1
    return float(bands[widths.argmax()].mean()) if is_clear else None


def _is_aligned(letter: BoundingBox, panel: BoundingBox, foreground: np.ndarray) -> bool:
    """Return True if `letter` is at the centre or the left of the content of `panel`."""
    columns = np.flatnonzero(foreground[panel.slices].any(axis=0)) + panel.left
    if len(columns) < 3 * letter.width:
        return False
    fraction = (letter.centre[0] - columns[0]) / (columns[-1] - columns[0])
    return bool(min(fraction, abs(fraction - 0.5)) <= MAX_LETTER_OFFSET)
