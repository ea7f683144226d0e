"""The role of each block of text in a figure."""

import re
from collections.abc import Sequence
from statistics import median

from scigram.scene_graphs.graph import Role
from scigram.scene_graphs.parsing.blocks import TextBlock
from scigram.scene_graphs.parsing.naming import CREDIT, TITLE

PANEL_LETTER = re.compile(r"\(?[a-h]\)|\([A-H]\)")
TICK = re.compile(r"[-−+]?\d[\d.,: ]*-?")
MAX_LABEL_WORDS = 6
MAX_ENCLOSED_LABEL_WORDS = 12  # a step of a flow chart may be a sentence
MIN_TITLE_SCALE = 1.3  # relative to the median line height of the other blocks


def classify_block(block: TextBlock, blocks: Sequence[TextBlock], is_enclosed: bool) -> Role:
    """Return the role of `block`, which is one of `blocks`."""
    text = block.text
    word_count = len(text.split())
    if PANEL_LETTER.fullmatch(text):
        letter_count = sum(bool(PANEL_LETTER.fullmatch(other.text)) for other in blocks)
        return "group" if letter_count > 1 else "note"
    if CREDIT.search(text):
        return "note"
    if is_enclosed:
        return "label" if word_count <= MAX_ENCLOSED_LABEL_WORDS else "note"
    others = [other for other in blocks if other is not block]
    if _is_title(block, others):
        return "title"
    is_sentence = word_count > MAX_LABEL_WORDS or (word_count > 2 and text[-1] in ".!")
    is_fragment = text.endswith(":") or PANEL_LETTER.match(text) or _is_in_formula(block, others)
    return "note" if is_sentence or is_fragment or TICK.fullmatch(text) else "label"


def _is_in_formula(block: TextBlock, others: Sequence[TextBlock]) -> bool:
    """Return True for a symbol that nearly touches another text, as a subscript or numerator."""
    surroundings = block.bbox.pad(0.3 * block.line_height)
    is_symbol = len(block.text) <= 2
    return is_symbol and any(surroundings.overlaps(other.bbox) for other in others)


def _is_title(block: TextBlock, others: Sequence[TextBlock]) -> bool:
    """Return True if `block` is above all `others`, and is larger or is worded as a title."""
    if len(others) < 2 or len(block.text) < 8 or "=" in block.text:
        return False
    is_topmost = all(other.bbox.top >= block.bbox.bottom for other in others)
    scale = block.line_height / median(other.line_height for other in others)
    return is_topmost and (scale >= MIN_TITLE_SCALE or bool(TITLE.fullmatch(block.text)))
