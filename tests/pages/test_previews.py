import base64
import io
import json
from itertools import product

import pytest
from matplotlib.figure import Figure
from PIL import Image
from project import ROOT

from scigram.datasets import CurriculumDataset
from scigram.pipeline_registry import register_pipelines
from scigram.runs import viz


def test_table_preview_starts_with_text_and_ends_with_short_identifiers(make_catalog, tables):
    dataset = make_catalog().get("questions")
    dataset.save(tables["questions"])
    preview = dataset.preview()
    assert preview["columns"][:2] == ["question", "rejected"]
    assert preview["columns"][-3:] == ["question_id", "sha256", "image"]
    assert preview["data"][2][:2] == ["Which\xa0part\xa0makes\xa0sugar?", "key_unsure"]
    assert preview["data"][2][-2] == tables["questions"]["sha256"][2][:12] + "…"


def test_curriculum_preview_lists_topics():
    dataset = CurriculumDataset(str(ROOT / "data/01_raw/sample"))
    preview = dataset.preview(nrows=2)
    titles = [row[0].replace("\xa0", " ") for row in preview["data"]]
    assert titles == list(dataset.load()["topics"]["title"][:2])


@pytest.mark.parametrize("size", [(10, 2), (2, 6)])
def test_figure_preview_is_padded_to_the_panel_aspect_ratio(make_catalog, size):
    figure = Figure(figsize=size)
    figure.subplots()
    dataset = make_catalog().get("score_plot")
    dataset.save(figure)
    original, preview = dataset.load(), Image.open(io.BytesIO(base64.b64decode(dataset.preview())))
    assert preview.width / preview.height == pytest.approx(458 / 300, abs=0.01)
    assert preview.width >= original.width and preview.height >= original.height


def test_hook_writes_kept_counts_and_styles_and_preserves_user_styles(
    make_catalog, tables, tmp_path, monkeypatch
):
    monkeypatch.setattr(viz, "collect_all_nodes", lambda: register_pipelines()["dataset"])
    catalog = make_catalog()
    for name in ("questions", "images"):
        catalog.get(name).save(tables[name].drop(columns="rejected" if name == "images" else []))
    (tmp_path / ".viz").mkdir()
    (tmp_path / ".viz/stats.json").write_text("{}")
    (tmp_path / ".viz/styles.json").write_text('{"verifier": {"fill": "red"}}')
    viz.VizStatistics().after_pipeline_run({"project_path": tmp_path}, catalog)
    statistics = json.loads((tmp_path / ".viz/stats.json").read_text())
    assert (statistics["questions"]["rows"], statistics["images"]["rows"]) == ("2 kept of 4", 4)
    styles = json.loads((tmp_path / ".viz/styles.json").read_text())
    assert len({styles[name]["fill"] for name in ("teacher", "caption_prompt", "verifier")}) == 3
    assert styles["verifier"] == {"fill": "red"} and "questions" not in styles


def test_no_node_reads_a_later_layer_than_it_writes(configuration):
    """With a cycle between layers, kedro-viz shows none."""
    layers = ["raw", "intermediate", "primary", "models", "reporting"]
    ranks = {
        name: layers.index(layer)
        for name, entry in configuration[0].items()
        if (layer := entry.get("metadata", {}).get("kedro-viz", {}).get("layer"))
    }
    backward_edges = [
        (source, target)
        for node in register_pipelines()["__default__"].nodes
        for source, target in product(node.inputs, node.outputs)
        if ranks.get(source, 0) > ranks.get(target, len(layers))
    ]
    assert ranks and not backward_edges
