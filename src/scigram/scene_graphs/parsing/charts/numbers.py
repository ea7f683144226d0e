"""The numbers in a chart's text, each with the bounding box of its digits."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple
from unicodedata import normalize

import cv2
import numpy as np

from scigram.images.bounding_box import BoundingBox, compute_enclosing_box
from scigram.protocols.models import TextBox
from scigram.scene_graphs.parsing.charts.colors import (
    MIN_CONTRAST,
    compute_distance,
    find_dominant_color,
)

# OCR reads a tick mark next to a number as a dash or a plus sign.
NUMBER = re.compile(r"(-?(?:[1-9]\d{0,2}(?:,\d{3})+|\d{1,15})(?:\.\d+)?)(%?)[-+]?", re.ASCII)
POWER_OF_TEN = re.compile(r"10(⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,2})-?")
DASHES = str.maketrans("−–—", "---")
SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
MIN_OCR_SCORE = 0.75  # a misread tick label is also an outlier of its scale


class Number(NamedTuple):
    text: str
    value: float
    bbox: BoundingBox
    confidence: float


def parse_number(text: str) -> tuple[str, float] | None:
    """Return the clean text and the value of `text`, or None if it is not one number."""
    text = text.translate(DASHES)
    if match := POWER_OF_TEN.fullmatch(text):
        return text.rstrip("-"), 10.0 ** int(match[1].translate(SUPERSCRIPTS))
    if match := NUMBER.fullmatch(text):
        return match[1] + match[2], float(match[1].replace(",", ""))
    return None


def extract_numbers(
    pixels: np.ndarray, lines: Sequence[TextBox]
) -> tuple[list[Number], list[TextBox]]:
    """Return the numbers of the `lines` that have only numbers, and the other lines."""
    numbers, other_lines = [], []
    for line in lines:
        box = BoundingBox.from_object(line)
        # OCR reads a column of one-digit labels as one word, at times in full-width digits.
        is_column = box.height > 2 * box.width and line.text.isdecimal() and len(line.text) > 1
        words = list(normalize("NFKC", line.text)) if is_column else line.text.split()
        values = [value for value in map(parse_number, words) if value]
        boxes = []
        if values and len(values) == len(words) and line.confidence >= MIN_OCR_SCORE:
            glyphs = _find_glyphs(pixels, box)
            boxes = glyphs if is_column else _group_glyphs(glyphs, len(values), box.height)
        if is_column:
            boxes.sort(key=lambda glyph: glyph.top)
        if not values or len(boxes) != len(values):
            other_lines.append(line)
            continue
        for (text, value), word_box in zip(values, boxes, strict=True):
            numbers.append(Number(text, value, word_box, line.confidence))
    return numbers, other_lines


def _find_glyphs(pixels: np.ndarray, box: BoundingBox) -> list[BoundingBox]:
    """Return the box of each connected component in `box`, from left to right."""
    box = box._replace(left=max(box.left - 1, 0), top=max(box.top - 1, 0))
    patch = pixels[box.slices]
    if not patch.size:
        return []
    contrast = compute_distance(patch, find_dominant_color(patch))
    mask = contrast > max(MIN_CONTRAST, 0.4 * contrast.max())
    _, _, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    return sorted(
        BoundingBox(x, y, x + width, y + height).translate(box.left, box.top)
        for x, y, width, height, _ in stats[1:].tolist()
        if y > 0 and y + height < patch.shape[0]  # or it is an axis, or a part of the next label
    )


def _group_glyphs(glyphs: list[BoundingBox], word_count: int, height: float) -> list[BoundingBox]:
    """Return the box of each word's digits, split at the widest gaps, or [] if that is unclear."""
    gaps = [second.left - first.right for first, second in pairwise(glyphs)]
    ranked = sorted(gaps, reverse=True)
    has_unread_space = 1 < word_count <= len(gaps) and (
        ranked[word_count - 1] > 0.8 * ranked[word_count - 2]
    )
    if len(glyphs) < word_count or has_unread_space:
        return []
    splits = sorted(int(index) + 1 for index in np.argsort(gaps)[len(gaps) - word_count + 1 :])
    words = [
        [glyph for glyph in glyphs[start:end] if glyph.height > 0.3 * height]
        for start, end in pairwise([0, *splits, len(glyphs)])
    ]
    return list(map(compute_enclosing_box, words)) if all(words) else []
