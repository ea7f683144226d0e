"""Typesetting of a new text in the size and the most similar font of an existing label."""

import textwrap
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from scigram.scene_graphs.parsing.editing.slots import LabelSlot
from scigram.scene_graphs.rendering.fonts import TRAINING_FONTS, get_font_path

FONT_SIZE = 48  # glyphs are drawn at this size, then scaled
MIN_CORRELATION = 0.45  # of a label's glyphs with its text in the matched font
PROBE_HEIGHT = 12  # the height in pixels at which they are compared


def typeset_text(text: str, slot: LabelSlot) -> np.ndarray | None:
    """Return the opacity of `text` in the style of `slot`, or None if no font resembles it."""
    if slot.line_count > 1:
        return None
    original = _crop_to_glyphs(slot.alpha)
    paths = [get_font_path(*font) for font in TRAINING_FONTS]
    samples = {path: _draw_text(slot.node.text, path) for path in paths}
    scores = {path: _score_similarity(sample, original) for path, sample in samples.items()}
    path = max(paths, key=scores.__getitem__)
    if scores[path] < MIN_CORRELATION:
        return None
    scale_y, scale_x = np.divide(original.shape, samples[path].shape)
    lines = textwrap.fill(text, max(len(slot.node.text) + 4, 12), break_long_words=False)
    glyphs = _draw_text(lines, path)
    size = max(round(glyphs.shape[1] * scale_x), 1), max(round(glyphs.shape[0] * scale_y), 1)
    return np.pad(cv2.resize(glyphs, size, interpolation=cv2.INTER_AREA), 1)


@cache
def _load_font(path: Path) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, FONT_SIZE)


def _draw_text(text: str, path: Path) -> np.ndarray:
    lines = text.splitlines()
    image = Image.new("L", (FONT_SIZE * (max(map(len, lines)) + 2), 2 * FONT_SIZE * len(lines)))
    ImageDraw.Draw(image).text((FONT_SIZE, 8), text, 255, _load_font(path), spacing=10)
    return _crop_to_glyphs(np.asarray(image, np.float32) / 255)


def _crop_to_glyphs(alpha: np.ndarray) -> np.ndarray:
    left, top, width, height = cv2.boundingRect((alpha > 0.35).view(np.uint8))
    return alpha[top : top + max(height, 1), left : left + max(width, 1)]


def _score_similarity(sample: np.ndarray, original: np.ndarray) -> float:
    """Return the correlation of two texts' glyphs, less their difference in weight and aspect."""
    size = max(round(PROBE_HEIGHT * original.shape[1] / original.shape[0]), 2), PROBE_HEIGHT
    first, second = (
        cv2.resize(alpha.astype(np.float32), size, interpolation=cv2.INTER_AREA)
        for alpha in (sample, original)
    )
    correlation = cv2.matchTemplate(first, second, cv2.TM_CCOEFF_NORMED).item()
    scale_y, scale_x = np.divide(original.shape, sample.shape)
    weight_ratio = (first.mean() + 1e-3) / second.mean()
    return float(correlation - abs(np.log(scale_x / scale_y)) - abs(np.log(weight_ratio)) / 2)
