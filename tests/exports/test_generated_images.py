import json

import pandas as pd
import pytest
from PIL import Image

from scigram.datasets import ExportDataset
from scigram.images.decoding import encode_png
from scigram.pipelines.synthesis.release import assemble_release
from scigram.services.image_store import ImageStore

COLUMNS = ["instruction_id", "diagram", "image", "origin", "content", "is_counterfactual"]


@pytest.fixture
def export(tmp_path):
    """The export of a figure, its counterfactual, and a practice diagram that crops another."""
    store = ImageStore(data_root=tmp_path)
    figure, edited, practice, cropped = (
        store.put(encode_png(Image.new("L", (64, 64), gray))) for gray in range(4)
    )
    rows = [
        ("figure", figure, figure, "parsed", "figure", False),
        ("edited", figure, edited, "parsed", "figure", True),
        ("practice", practice, practice, "synthetic", "practice", False),
    ]
    constants = {"subset": "vit", "split": "train", "kind": "scene_graph", "masks": None}
    instructions = pd.DataFrame(rows, columns=COLUMNS).assign(prompt="?", reply="3", **constants)
    diagrams = pd.DataFrame(
        {"sha256": [figure, cropped], "license": ["cc0", "cc-by-nc-4.0"]}
        | {"url": ["https://example.org/a.png", "https://example.org/b.png"]}
        | {"page": None, "author": None}
    )
    scenes = pd.DataFrame({"sha256": [practice], "crops": [cropped]})
    release = assemble_release(instructions, diagrams, {}, {}, scenes)
    ExportDataset(str(tmp_path / "export"), str(tmp_path)).save(release)
    return tmp_path / "export"


def test_every_format_marks_practice_diagrams_and_counterfactuals(export):
    tables = [pd.read_json(export / f"{name}/vit.json") for name in ("llava", "llamafactory")]
    for table in [*tables, pd.read_parquet(export / "huggingface/vit")]:
        assert list(table.query("is_counterfactual")["id"]) == ["edited"]
        assert list(table.query("origin == 'synthetic'")["content"]) == ["practice"]
    card = (export / "README.md").read_text()
    assert "| figure | 0 | 1 |" in card and "| practice | 1 | 0 |" in card


def test_crop_keeps_the_license_of_its_figure(export):
    rows = pd.read_csv(export / "attribution.csv", keep_default_na=False)
    assert rows[["license", "changes"]].to_numpy().tolist() == [
        ["cc0", ""],
        ["cc0", "counterfactual: labels edited"],
        ["", ""],
        ["cc-by-nc-4.0", "cropped into a synthetic diagram"],
    ]
    assert rows["file"][2] == rows["file"][3] and "practice" in rows["source"][2]


def test_url_release_has_only_images_that_a_url_restores(export):
    lines = (export / "urls/vit.jsonl").read_text().splitlines()
    assert [json.loads(line)["id"] for line in lines] == ["figure"]
    assert list(pd.read_csv(export / "urls/images.csv")["license"]) == ["cc0"]
