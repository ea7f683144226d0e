"""Image alterations that occur on the web and in benchmarks.

Each takes an image, its text boxes and a random generator.
"""

import io
from string import ascii_uppercase

from PIL import Image, ImageDraw, ImageOps


def resize_image(image, boxes, rng):
    scale = rng.uniform(0.4, 0.7)
    size = (round(image.width * scale), round(image.height * scale))
    return image.resize(size, rng.choice([Image.BILINEAR, Image.BICUBIC, Image.LANCZOS]))


def pad_image(image, boxes, rng):
    margins = tuple(round(side * rng.uniform(0.03, 0.25)) for side in image.size * 2)
    return ImageOps.expand(image, margins, rng.choice(["white", "black", "lightgrey", "navy"]))


def crop_image(image, boxes, rng):
    return ImageOps.crop(image, tuple(round(s * rng.uniform(0.03, 0.15)) for s in image.size * 2))


def mask_labels(image, boxes, rng):
    """Return `image` with each text box covered by an opaque box with a letter, as in AI2D."""
    image, fill = image.copy(), rng.choice(["white", "lightgrey", "gold", "tomato"])
    draw = ImageDraw.Draw(image)
    for i, box in enumerate(boxes):
        draw.rectangle((box.left - 2, box.top - 2, box.right + 2, box.bottom + 2), fill)
        middle = ((box.left + box.right) / 2, (box.top + box.bottom) / 2)
        size = max(min(box.bottom - box.top, box.right - box.left) * 0.8, 8)
        draw.text(middle, ascii_uppercase[i % 26], "black", anchor="mm", font_size=size)
    return image


def encode_jpeg(image):
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=70)
    return buffer.getvalue()
