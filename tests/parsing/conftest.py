"""Drawn figures, which also fake OCR by recording the text that was drawn."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from scigram.protocols.models import TextBox
from scigram.scene_graphs.parsing.figure import parse_figure

FONT = ImageFont.load_default(20)


class FakeFigure:
    def __init__(self):
        self.image, self.lines = Image.new("RGB", (640, 480), "white"), []
        self.draw = ImageDraw.Draw(self.image)

    def draw_text(self, text, x, y, anchor="mm", confidence=0.99, font=FONT, is_read=True):
        self.draw.text((x, y), text, "black", font, anchor)
        left, _, right, _ = self.draw.textbbox((x, y), text, font, anchor)
        half = round(font.size * 0.6)
        if is_read:
            self.lines.append(TextBox(text, confidence, left - 3, y - half, right + 3, y + half))

    def draw_box(self, text, x, y, fill="white"):
        self.draw.rectangle((x - 55, y - 25, x + 55, y + 25), fill, "black", 2)
        self.draw_text(text, x, y)

    def draw_arrow(self, *points, head="filled", width=2):
        self.draw.line(points, "black", width, "curve")
        tip = np.array(points[-1], float)
        direction = (tip - points[-2]) / np.hypot(*(tip - points[-2]))
        normal = direction[::-1] * (1, -1) * (5 + width)
        base = tip - direction * (12 + width)
        corners = [tuple(base + normal), tuple(tip), tuple(base - normal)]
        if head == "filled":
            self.draw.polygon(corners, "black")
        elif head == "open":
            self.draw.line(corners, "black", width)

    def draw_parts(self, *texts):
        """Draw an object, and a column of labels with leader lines to it."""
        self.draw.ellipse((60, 40, 300, 440), "lightgreen")
        for row, text in enumerate(texts):
            y = 120 + row * 70
            self.draw_text(text, 400, y, "lm")
            self.draw.line((394, y, 200, y + 10), "black", 2)

    def parse(self, book_text=""):
        return parse_figure(self.image, self.lines, book_text)


@pytest.fixture
def figure():
    return FakeFigure()
