import json
from types import SimpleNamespace

import pandas as pd
import pytest
from PIL import Image, ImageDraw

from scigram.images.decoding import encode_png
from scigram.pipelines.synthesis.scenes.options import ParsingOptions
from scigram.pipelines.synthesis.scenes.parsed import parse_figures
from scigram.pipelines.synthesis.schemas import SceneGraphs
from scigram.protocols.models import TextBox
from scigram.services.figure_parser import FigureParser

LABELS = {"Nucleus": (40, 40), "Vacuole": (260, 130), "Ribosome": (60, 230)}
NO_TERMS = pd.DataFrame(columns=["topic_id", "term"])


@pytest.fixture
def parse(store, tmp_path):
    image, lines = Image.new("RGB", (420, 300), "white"), []
    draw = ImageDraw.Draw(image)
    for text, position in LABELS.items():
        draw.text(position, text, "black", font_size=22)
        left, top, right, bottom = draw.textbbox(position, text, font_size=22)
        lines.append(TextBox(text, 0.99, left - 3, top - 3, right + 3, bottom + 3))
    figure = {"sha256": [store.put(encode_png(image))], "topic_id": 0, "alt": ""}
    diagrams = pd.DataFrame(figure | {"caption": " ".join(LABELS)})
    services = SimpleNamespace(read=lambda _: [lines]), FigureParser(data_root=tmp_path)

    def parse_held_out_figure():
        options = ParsingOptions(enabled=True, counterfactuals=1)
        scenes = parse_figures(diagrams, diagrams, NO_TERMS, *services, options, 0)
        return SceneGraphs.validate(scenes)

    return parse_held_out_figure


def test_counterfactual_is_stored_in_the_group_and_split_of_its_figure(parse, store):
    figure, counterfactual = parse().itertuples()
    assert {node["text"] for node in json.loads(figure.graph)["nodes"]} == set(LABELS)
    assert counterfactual.counterfactual_of == figure.scene_id and counterfactual.held_out
    assert counterfactual.group == figure.group == figure.sha256
    assert store.open(counterfactual.sha256) != store.open(figure.sha256)


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("figure.parse_figure", ["parse_failed"]),
        ("counterfactuals.create_counterfactuals", ["", "render_failed"]),
    ],
)
def test_exception_rejects_only_its_own_scene(parse, monkeypatch, function, expected):
    monkeypatch.setattr(f"scigram.scene_graphs.parsing.{function}", lambda *_: 1 / 0)
    assert parse()["rejected"].fillna("").tolist() == expected
