"""The confidence of each block of text, given its size and its neighbours."""

from collections.abc import Sequence

from scigram.scene_graphs.parsing.blocks import TextBlock
from scigram.scene_graphs.parsing.confidence import UNCERTAIN, score_text

# Of an OCR line, as fractions of the image's longer side, which a student sees at 512 px.
MIN_LINE_HEIGHT = 9 / 512
MIN_CHARACTER_WIDTH = 3.4 / 512
MAX_LINE_GAP = 0.6  # in line heights, between two lines of one label


def score_blocks(blocks: Sequence[TextBlock], image_side: int, book_text: str) -> list[float]:
    """Return the confidence of each of `blocks`. It is low for illegible text and fragments."""
    scores = []
    for block in blocks:
        score = 1.0 if block.is_exact else score_text(block.text, block.ocr_score, book_text)
        is_usable = _is_legible(block, image_side) and not _is_fragment(block, blocks)
        scores.append(score if is_usable else min(score, UNCERTAIN))
    return scores


def _is_legible(block: TextBlock, image_side: int) -> bool:
    # OCR pads its boxes, so the height alone overestimates very small text.
    return block.line_height >= MIN_LINE_HEIGHT * image_side and all(
        max(line.right - line.left, line.bottom - line.top)
        >= MIN_CHARACTER_WIDTH * image_side * len(line.text)
        for line in block.lines
    )


def _is_fragment(block: TextBlock, blocks: Sequence[TextBlock]) -> bool:
    """Return True for a lower-case phrase that is directly below another, which it may continue."""
    if not block.text[0].islower() or len(block.text.split()) < 2:
        return False
    above = block.bbox.translate(0, -MAX_LINE_GAP * block.line_height)
    return any(
        other is not block and " " in other.text and other.bbox.overlaps(above) for other in blocks
    )
