"""Grouping of OCR lines into text blocks: labels and paragraphs."""

import re
from collections.abc import Callable, Sequence
from math import dist

import numpy as np

from scigram.images.bounding_box import BoundingBox
from scigram.protocols.models import TextBox
from scigram.scene_graphs.parsing.foreground import extract_text_region
from scigram.scene_graphs.parsing.leader_lines import find_leader_lines
from scigram.scene_graphs.parsing.naming import PANEL, is_word

Block = list[TextBox]
PixelLoader = Callable[[], np.ndarray]  # lazy, since most diagrams need not be decoded
# OCR reads the end of a leader as a dash or a dot.
STRAY_DASH = re.compile(r"^[-–—_·•~一]+ ?(?=[A-Za-z]{3})|(?<=[A-Za-z][a-z]{2}) ?[-–—_·•~一]+$")
CONJUNCTION_AT_BREAK = re.compile(r" (and|of)\n|\n(and|of) ")
FORMULA = re.compile(r".*=.*|[A-Z][a-z]?\d?|[\d.,]+-?( ?[A-ZΩ]+)?")


def group_lines(lines: Sequence[TextBox], load_pixels: PixelLoader) -> list[Block]:
    """Return `lines` grouped into blocks, in reading order."""
    blocks: list[Block] = []
    for line in sorted(lines, key=lambda line: line.top + line.bottom):
        above = [block for block in blocks if _is_continuation(block[-1], line)]
        if above and not _has_separate_leaders(above[-1], line, lines, load_pixels):
            above[-1].append(line)
        else:
            blocks.append([line])
    return _sort_in_reading_order(blocks)


def join_lines(block: Block) -> str:
    """Return the text of `block`, with hyphenated words rejoined."""
    text = block[0].text
    for line in block[1:]:
        if hyphenated := re.search(r"([^\W\d]+)-$", text):
            joined = hyphenated[1] + re.split(r"\W", line.text)[0]
            text = (text[:-1] if is_word(joined) else text) + line.text
        else:
            text += " " + line.text
    return STRAY_DASH.sub("", " ".join(text.split()))


def _is_continuation(upper: TextBox, lower: TextBox) -> bool:
    heights = upper.bottom - upper.top, lower.bottom - lower.top
    height = sum(heights) / 2
    pitch = (lower.top + lower.bottom - upper.top - upper.bottom) / 2
    # A capitalized line more likely starts a new label, so it needs a smaller pitch.
    if not 0.45 * height < pitch < (1.05 if lower.text[:1].isupper() else 1.35) * height:
        return False
    left, right = upper.left - lower.left, upper.right - lower.right
    is_aligned = min(abs(left), abs(right), abs(left + right) / 2) < 0.8 * height
    is_panel = PANEL.fullmatch(upper.text) or PANEL.fullmatch(lower.text)
    are_formulas = FORMULA.fullmatch(upper.text) and FORMULA.fullmatch(lower.text)
    return is_aligned and max(heights) < 1.7 * min(heights) and not (is_panel or are_formulas)


def _has_separate_leaders(
    block: Block, line: TextBox, lines: Sequence[TextBox], load_pixels: PixelLoader
) -> bool:
    """Return True if `block` and `line` each have a leader line, so are separate labels."""

    def list_tips(text_line: TextBox) -> list[tuple[float, float]]:
        box = BoundingBox.from_object(text_line)
        others = [BoundingBox.from_object(other) for other in lines if other is not text_line]
        region = extract_text_region(load_pixels(), box, box.height)
        return [(leader.x, leader.y) for leader in find_leader_lines(region, others)]

    is_sentence_case = block[0].text[:1].isupper() and not line.text[:1].isupper()
    if is_sentence_case or CONJUNCTION_AT_BREAK.search(f"{block[-1].text}\n{line.text}"):
        return False
    # A leader line that ends between two lines of text is found for both.
    min_distance = 0.4 * (line.bottom - line.top)
    return any(
        dist(tip, other) > min_distance
        for tip in list_tips(line)
        for upper in block
        for other in list_tips(upper)
    )


def _sort_in_reading_order(blocks: list[Block]) -> list[Block]:
    """Return `blocks` sorted by row, and from left to right within a row."""
    rows: list[list[Block]] = []
    for block in blocks:
        if rows and BoundingBox.from_object(block[0]).centre[1] < rows[-1][0][0].bottom:
            rows[-1].append(block)
        else:
            rows.append([block])
    return [block for row in rows for block in sorted(row, key=lambda block: block[0].left)]
