"""Synthetic diagrams, which also fake OCR by recording the text that was drawn."""

from pathlib import Path

import pandas as pd
import pytest
import yaml
from PIL import Image, ImageDraw, ImageFont

from scigram.images.decoding import encode_png
from scigram.pipelines.synthesis.labels import (
    LabelOptions,
    RelatedLabels,
    ask_label_questions,
    find_labels,
)
from scigram.protocols.models import TextBox
from scigram.services.image_store import ImageStore

FONT = ImageFont.load_default(20)
PARAMETERS_PATH = Path(__file__).parents[2] / "conf/base/parameters_related_labels.yml"
RELATED_LABELS = RelatedLabels(**yaml.safe_load(PARAMETERS_PATH.read_text())["related_labels"])
OPTIONS = {
    "enabled": True,
    "pictures_per_diagram": 3,
    "questions_per_picture": 4,
    "min_hidden": 3,
    "max_hidden": 4,
    "max_width_ratio": 3,
    "seed": 0,
}


class FakeDiagram:
    """An image with a shape in the centre and space for labels on both sides."""

    def __init__(self, store):
        self.store, self.lines, self.caption = store, [], ""
        self.image = Image.new("RGB", (800, 600), "white")
        self.draw = ImageDraw.Draw(self.image)
        self.draw.rounded_rectangle((300, 60, 500, 560), 40, "lightgreen", "darkgreen", 3)

    def draw_text(self, text, x, y, anchor="lm", confidence=0.99, font=FONT):
        self.draw.text((x, y), text, "black", font, anchor)
        left, _, right, _ = self.draw.textbbox((x, y), text, font, anchor)
        half = round(font.size * 0.6)
        self.lines.append(TextBox(text, confidence, left - 3, y - half, right + 3, y + half))

    def draw_labels(self, *texts, top=100, step=70):
        """Draw a column of labels on the right, each with a leader line to the shape."""
        for row, text in enumerate(texts):
            y = top + row * step
            self.draw_text(text, 600, y)
            self.draw.line((594, y, 450, y + 10), "black", 2)
        return self

    def read(self, images):
        return [self.lines for _ in images]

    def find_labels(self):
        sha256 = self.store.put(encode_png(self.image))
        diagrams = pd.DataFrame({"sha256": [sha256], "caption": [self.caption], "alt": [None]})
        return find_labels(diagrams, self, self.store)

    def generate_questions(self, labels=None, related=RELATED_LABELS, **overrides):
        labels = self.find_labels() if labels is None else labels
        return ask_label_questions(labels, self.store, LabelOptions(**OPTIONS | overrides), related)


@pytest.fixture
def related_labels():
    return RELATED_LABELS


@pytest.fixture
def diagram_factory(tmp_path):
    return lambda: FakeDiagram(ImageStore(data_root=tmp_path))


@pytest.fixture
def diagram(diagram_factory):
    return diagram_factory()
