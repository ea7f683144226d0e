"""A grid of images, each above its caption."""

import textwrap
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont, ImageOps

COLUMNS, SIDE, MARGIN = 3, 300, 12
TEXT_SIZE, TEXT_HEIGHT, LINE_CHARACTERS = 14, 40, 42


def build_contact_sheet(images: Sequence[tuple[Image.Image, str]]) -> Image.Image:
    """Return one image with the (image, caption) pairs of `images` in a grid."""
    width, height = SIDE + 2 * MARGIN, SIDE + TEXT_HEIGHT + 2 * MARGIN
    row_count = -(-len(images) // COLUMNS)
    sheet = Image.new("RGB", (COLUMNS * width, row_count * height or TEXT_HEIGHT), "white")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(TEXT_SIZE)
    for index, (image, text) in enumerate(images):
        left, top = index % COLUMNS * width + MARGIN, index // COLUMNS * height + MARGIN
        sheet.paste(ImageOps.pad(image, (SIDE, SIDE), color="white"), (left, top))
        lines = textwrap.fill(text, LINE_CHARACTERS, max_lines=2, placeholder=" ...")
        draw.text((left, top + SIDE + 4), lines, "black", font)
    if not images:
        draw.text((MARGIN, MARGIN), "No row has a picture.", "black", font)
    return sheet
