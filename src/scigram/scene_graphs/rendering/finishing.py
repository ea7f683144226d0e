"""Gives a drawing the size, margins, paper tint and compression of a figure in a book."""

import io
from random import Random

import cv2
import numpy as np
from PIL import Image

from scigram.images.decoding import encode_png
from scigram.scene_graphs.rendering.context import Drawing
from scigram.scene_graphs.rendering.coordinates import transform_graph

MAX_SIZE = 1.5  # the longest side, as a multiple of the student's resolution
MAX_MARGIN = 0.03  # on each side, as a fraction of the longest side
PAPER_TINTS = ((1, 0.98, 0.93), (0.97, 0.97, 0.97), (0.96, 0.98, 1), (0.98, 0.96, 0.92))
JPEG_PROBABILITY = 0.8


def finish_drawing(drawing: Drawing, random: Random, resolution: int) -> Drawing:
    """Return `drawing` as RGB, at most `MAX_SIZE` large, with random margins, tint and blur."""
    image = drawing.image if drawing.image.mode == "RGB" else drawing.image.convert("RGB")
    scale = min(1.0, MAX_SIZE * resolution / max(image.size))
    if scale < 1:
        size = round(image.width * scale), round(image.height * scale)
        image = image.resize(size, Image.Resampling.HAMMING)
    left = top = 0
    if random.random() < 0.4:
        max_margin = MAX_MARGIN * max(image.size)
        left, top, right, bottom = (round(random.random() * max_margin) for _ in range(4))
        pixels = cv2.copyMakeBorder(
            np.asarray(image), top, bottom, left, right, cv2.BORDER_REPLICATE
        )
        if random.random() < 0.35:
            pixels = cv2.transform(pixels, np.diag(random.choice(PAPER_TINTS)))
        if random.random() < 0.3:
            pixels = cv2.GaussianBlur(pixels, (3, 3), random.uniform(0.4, 0.6))
        image = Image.fromarray(pixels)
    if image.size == drawing.image.size and scale == 1:
        return Drawing(image, drawing.graph)
    return Drawing(image, transform_graph(drawing.graph, scale, (left, top), image.size))


def encode_image(image: Image.Image, random: Random) -> bytes:
    """Return `image` as a PNG, or as a JPEG of random quality."""
    if random.random() >= JPEG_PROBABILITY:
        return encode_png(image)
    file = io.BytesIO()
    quality = round(random.triangular(45, 95, 88))
    image.save(file, "JPEG", quality=quality, subsampling=random.choice((0, 2)))
    return file.getvalue()
