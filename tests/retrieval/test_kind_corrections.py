import pandas as pd
import pytest

from scigram.pipelines.retrieval.filtering import screen_images
from scigram.pipelines.retrieval.options import KindOptions
from scigram.protocols.models import TextBox

MICROGRAPH = "A mitochondrion has an outer membrane, cristae and a matrix."


class FakeOcr:
    def __init__(self, texts):
        self.texts = texts

    def read(self, images):
        return [[TextBox(text, 1, 0, 0, 9, 9) for text in self.texts] for _ in images]


def screen_image(kind, probability, side, caption, texts, use_text=True):
    fields = {"origin": "curriculum", "width": side, "height": side, "caption": caption, "alt": ""}
    candidates = pd.DataFrame({"sha256": ["a"], "license": None, "rejected": None, **fields})
    duplicates = pd.DataFrame({"sha256": ["a"], "original": "a"})
    kinds = pd.DataFrame({"sha256": ["a"], "diagram": 0.0, "chart": 0.0, "photograph": 0.0})
    kinds["diagram" if kind == "photograph" else "photograph"] = 1 - probability
    kinds[kind] = probability
    options = KindOptions(keep=["diagram", "chart"], min_probability=0.4, use_text=use_text)
    images = screen_images(candidates, duplicates, kinds, kinds.head(0), options, FakeOcr(texts))
    return images["rejected"].fillna("kept").item()


@pytest.mark.parametrize(
    ("kind", "probability", "side", "caption", "texts", "expected"),
    [
        ("diagram", 0.9, 100, "", ["O"], "icon"),
        ("diagram", 0.9, 100, "", ["10 V"], "kept"),
        ("diagram", 0.9, 100, MICROGRAPH, [], "kept"),
        ("diagram", 0.6, 500, "", [], "decoration"),
        ("diagram", 0.9, 500, "", [], "kept"),
        ("chart", 0.9, 500, "", [], "decoration"),
        ("chart", 0.9, 500, "", ["Time"], "kept"),
        ("photograph", 0.9, 500, MICROGRAPH, ["Cristae", "Matrix", "Outer membrane"], "kept"),
        ("photograph", 0.9, 500, MICROGRAPH, ["Full", "Cream", "Milk"], "not_a_diagram"),
    ],
)
def test_text_corrects_the_image_kind(kind, probability, side, caption, texts, expected):
    assert screen_image(kind, probability, side, caption, texts) == expected


def test_icon_is_kept_without_use_text():
    assert screen_image("diagram", 0.9, 100, "", [], use_text=False) == "kept"
