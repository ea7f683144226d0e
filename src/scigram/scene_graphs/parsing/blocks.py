"""A figure's blocks of text, each with the exact bounding box of its glyphs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median

import cv2
import numpy as np

from scigram.images.bounding_box import BoundingBox, compute_enclosing_box
from scigram.images.drawing import ExactText
from scigram.protocols.models import TextBox
from scigram.scene_graphs.parsing.confidence import ARTEFACT, CONFIDENT
from scigram.scene_graphs.parsing.foreground import GLYPH_MARGIN, extract_text_region
from scigram.scene_graphs.parsing.lines import group_lines, join_lines

MIN_TEXT_SCORE = 0.7  # below this, a line is usually part of the drawing
MAX_WORD_GAP = 0.85  # in line heights; a wider gap separates two labels
MIN_REPETITION_SCORE = 0.85  # the normalized correlation of a symbol with its repetition
ARROW_LOOKALIKES = frozenset("147KLTXYlv")
FORMULA_FRAGMENT = re.compile(r"^[,=)]|^[+−] |[,=]$")
EQUATION_START = re.compile(r" (?=\S+ ?=)")


@dataclass(frozen=True)
class TextBlock:
    lines: tuple[TextBox, ...]
    bbox: BoundingBox

    @property
    def text(self) -> str:
        text = re.sub(r"(?<=\S) ?= ?(?=\S)", " = ", join_lines(list(self.lines)))
        text = re.sub(r"(?<=\d)(?=Ω)", " ", text)
        # OCR reads the end of a leader line as a full stop.
        return text.rstrip(".、") if text[0].islower() or text[-1] == "、" else text

    @property
    def line_height(self) -> float:
        """The median thickness of its lines, which may be vertical."""
        boxes = [(BoundingBox.from_object(line), len(line.text)) for line in self.lines]
        return median(min(box.width, box.height) if size > 2 else box.height for box, size in boxes)

    @property
    def is_exact(self) -> bool:
        """True if it is a drawing's own text, and not a fragment of a formula."""
        text = self.text
        is_fragment = FORMULA_FRAGMENT.search(text) or text.count("(") != text.count(")")
        return not is_fragment and all(isinstance(line, ExactText) for line in self.lines)

    @property
    def ocr_score(self) -> float:
        return min(line.confidence for line in self.lines)


def find_text_blocks(pixels: np.ndarray, lines: Sequence[TextBox]) -> list[TextBlock]:
    """Return the blocks that `lines` form, without the lines that are misread drawing."""
    texts = [part for line in lines if _is_text(line) for part in _split_line(line, pixels)]
    height = median([line.bottom - line.top for line in texts if len(line.text) > 2] or [np.inf])
    texts = [line for line in texts if not _is_misread_arrow(line, height)]
    groups = group_lines(texts, lambda: pixels)
    blocks = [TextBlock(tuple(group), _measure_glyphs(group, pixels)) for group in groups]
    return blocks + list(_generate_unread_repetitions(blocks, pixels))


def merge_blocks(blocks: Sequence[TextBlock]) -> TextBlock:
    lines = tuple(line for block in blocks for line in block.lines)
    return TextBlock(lines, compute_enclosing_box(block.bbox for block in blocks))


def _is_text(line: TextBox) -> bool:
    is_exact_word = isinstance(line, ExactText) and any(map(str.isalnum, line.text))
    is_artefact = not is_exact_word and ARTEFACT.fullmatch(line.text)
    if line.right - line.left < 2 or line.bottom - line.top < 2 or is_artefact:
        return False
    return line.confidence >= MIN_TEXT_SCORE or len(line.text) > 8


def _is_misread_arrow(line: TextBox, line_height: float) -> bool:
    """Return True for a character that resembles an arrow, and is uncertain or oversized."""
    is_oversized = max(line.bottom - line.top, line.right - line.left) > 1.5 * line_height
    return line.text in ARROW_LOOKALIKES and (is_oversized or line.confidence < CONFIDENT)


def _split_line(line: TextBox, pixels: np.ndarray) -> list[TextBox]:
    """Return `line`, or its parts if it spans a wide gap or has two equations."""
    box = BoundingBox.from_object(line)
    has_two_equations = line.text.count("=") > 1
    pattern = EQUATION_START if has_two_equations else re.compile(" ")
    spaces = [match.start() for match in pattern.finditer(line.text)]
    if not spaces or box.width < 2 * box.height:
        return [line]
    patch = pixels[box.slices][int(box.height) // 4 : -int(box.height) // 4].astype(int)
    columns = np.flatnonzero((np.abs(patch - np.median(patch, (0, 1))) > 60).any(axis=(0, 2)))
    if len(columns) < 2:
        return [line]
    index = int(np.diff(columns).argmax())
    start, end = columns[index : index + 2].tolist()
    position = (start + end) / 2 / box.width * len(line.text)
    space = min(spaces, key=lambda space: abs(space - position))
    is_wide = end - start > (0.4 if has_two_equations else MAX_WORD_GAP) * box.height
    if not is_wide or abs(space - position) > 0.15 * len(line.text) + 1:
        return [line]
    first = replace(line, text=line.text[:space], right=line.left + start + GLYPH_MARGIN)
    second = replace(line, text=line.text[space + 1 :], left=line.left + end - GLYPH_MARGIN)
    parts = [part for part in (first, second) if _is_text(part)]
    return [piece for part in parts for piece in _split_line(part, pixels)]


def _measure_glyphs(lines: Sequence[TextBox], pixels: np.ndarray) -> BoundingBox:
    boxes = [BoundingBox.from_object(line) for line in lines]
    regions = (extract_text_region(pixels, box, box.height) for box in boxes)
    left, top, right, bottom = compute_enclosing_box(region.text for region in regions).pad(-1)
    height, width = pixels.shape[:2]
    return BoundingBox(max(left, 0), max(top, 0), min(right, width), min(bottom, height))


def _generate_unread_repetitions(
    blocks: Sequence[TextBlock], pixels: np.ndarray
) -> Iterator[TextBlock]:
    """Yield a second occurrence of each short symbol that has one which OCR missed."""
    gray = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    texts = [block.text for block in blocks]
    for block in blocks:
        is_unique_symbol = len(block.text) == 1 and texts.count(block.text) == 1
        if not is_unique_symbol or block.ocr_score < CONFIDENT or not gray[block.bbox.slices].size:
            continue
        scores = cv2.matchTemplate(gray, gray[block.bbox.slices], cv2.TM_CCOEFF_NORMED)
        for other in blocks:
            scores[other.bbox.pad_pixels(block.bbox.height / 2).slices] = 0
        _, score, _, (x, y) = cv2.minMaxLoc(scores)
        if score >= MIN_REPETITION_SCORE:
            box = block.bbox.translate(x - block.bbox.left, y - block.bbox.top)
            yield TextBlock((TextBox(block.text, block.ocr_score, *map(int, box)),), box)
