"""Merging of bottom-to-top text, which OCR reads only in a rotated image, into the other lines."""

import re
from collections.abc import Sequence
from dataclasses import replace

from scigram.images.bounding_box import BoundingBox
from scigram.protocols.models import TextBox

MIN_ASPECT_RATIO = 1.5  # of a line's length to its thickness
MIN_CONFIDENCE = 0.9
MIN_TICK_COUNT = 3
TICK = re.compile(r"[-−]?\d[\d., ]*%?-?")


def may_have_rotated_text(lines: Sequence[TextBox]) -> bool:
    """Return True if `lines` include a vertical line, or the numbers of an axis.

    OCR often omits an axis title that it reads upside down, as its confidence is too low.
    """
    tick_count = sum(TICK.fullmatch(line.text) is not None for line in lines)
    return tick_count >= MIN_TICK_COUNT or any(map(_is_vertical, lines))


def restore_rotated_lines(lines: Sequence[TextBox], image_height: int) -> list[TextBox]:
    """Return the bottom-to-top text among `lines`, which are of the image rotated clockwise.

    The result is in the coordinates of the original image, whose height is `image_height`. Lines
    that overlap are fragments of one text, and are omitted.
    """
    restored = (
        replace(
            line,
            left=line.top,
            top=image_height - line.right,
            right=line.bottom,
            bottom=image_height - line.left,
        )
        for line in lines
    )
    boxes = {line: BoundingBox.from_object(line) for line in restored if _is_vertical(line)}
    return [
        line
        for line, box in boxes.items()
        if line.confidence >= MIN_CONFIDENCE and sum(map(box.overlaps, boxes.values())) == 1
    ]


def merge_rotated_lines(lines: Sequence[TextBox], rotated: Sequence[TextBox]) -> list[TextBox]:
    """Return `lines` with each of `rotated` in place of the worse readings of its pixels."""
    merged = list(lines)
    for line in rotated:
        box = BoundingBox.from_object(line)
        readings = [x for x in merged if box.contains_centre_of(BoundingBox.from_object(x))]
        if not any(
            len(x.text) >= len(line.text) and x.confidence > line.confidence for x in readings
        ):
            merged = [other for other in merged if other not in readings] + [line]
    return merged


def _is_vertical(line: TextBox) -> bool:
    is_tall = line.bottom - line.top >= MIN_ASPECT_RATIO * (line.right - line.left)
    return is_tall and len(line.text) > 2 and any(map(str.isalpha, line.text))
