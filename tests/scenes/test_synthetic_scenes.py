import json

import pandas as pd
import pytest
from PIL import Image

from scigram.core.errors import UserError
from scigram.images.decoding import encode_png
from scigram.pipelines.synthesis.scenes.exact_captions import caption_synthetic_diagrams
from scigram.pipelines.synthesis.scenes.options import ExactCaptionOptions, RenderingOptions
from scigram.pipelines.synthesis.scenes.synthetic import render_diagrams
from scigram.pipelines.synthesis.schemas import SceneGraphs
from scigram.scene_graphs.rendering import registry
from scigram.services.renderer import DiagramRenderer
from scigram.storage.images import get_image_path


@pytest.fixture
def render(renderer):
    def render_specs(specs, held_out=()):
        figures = pd.DataFrame({"sha256": held_out}, dtype="str")
        return render_diagrams(specs, figures, renderer, RenderingOptions(resolution=512))

    return render_specs


@pytest.fixture
def rendered_specs(monkeypatch):
    """The specs that have reached the renderer, and so were not answered by the journal."""
    specs, render_diagram = [], registry.render_diagram

    def record_spec(spec, *arguments):
        specs.append(spec)
        return render_diagram(spec, *arguments)

    monkeypatch.setattr(registry, "render_diagram", record_spec)
    return specs


def list_edges(graph):
    parsed = json.loads(graph)
    texts = {node["id"]: node["text"].lower() for node in parsed["nodes"]}
    return sorted((texts[edge["source"]], texts[edge["target"]]) for edge in parsed["edges"])


def test_spec_with_edit_gives_a_pair_in_one_group_and_split(render, build_specs, reversal, store):
    scenes = SceneGraphs.validate(render(build_specs({}, reversal, held_out=[1])))
    single, original, counterfactual = scenes.itertuples()
    assert scenes["rejected"].isna().all() and scenes["sha256"].is_unique
    assert counterfactual.counterfactual_of == original.scene_id
    assert list(scenes["group"]) == [single.sha256, original.sha256, original.sha256]
    assert list(scenes["held_out"]) == [False, True, True]
    assert list_edges(original.graph) == [("root", "leaf"), ("seed", "root")]
    assert list_edges(counterfactual.graph) == [("leaf", "root"), ("root", "seed")]
    assert store.open(single.sha256).width == json.loads(single.graph)["width"]


def test_counterfactual_has_no_caption(render, build_specs, reversal):
    scenes = render(build_specs(reversal))
    captions = caption_synthetic_diagrams(scenes, ExactCaptionOptions(fraction=1), 0)
    assert list(captions["sha256"]) == [scenes["sha256"][0]]
    assert all(word in captions["caption"][0].lower() for word in ("seed", "root", "leaf"))


def test_only_missing_images_and_changed_code_are_rendered_again(
    render, build_specs, rendered_specs, tmp_path, monkeypatch
):
    specs = build_specs({}, {})
    scenes = render(specs)
    assert render(specs).equals(scenes) and len(rendered_specs) == 2
    get_image_path(tmp_path, scenes["sha256"][0]).unlink()
    assert render(specs).equals(scenes) and len(rendered_specs) == 3
    monkeypatch.setattr(DiagramRenderer, "get_revision", lambda _: "edited")
    assert render(specs).equals(scenes) and len(rendered_specs) == 5


def test_invalid_spec_and_its_counterfactual_are_rejected_rows(render, build_specs, reversal):
    specs = build_specs({"labels": ("Seed",)} | reversal, {}, {})
    specs.loc[1, "spec"] = '{"labels": 3}'
    assert render(specs)["rejected"].fillna("").tolist() == [*["invalid_spec"] * 3, ""]


def test_exception_is_a_rejected_row_and_is_retried(render, build_specs, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr(registry, "render_diagram", lambda *_: 1 / 0)
        (failed,) = render(build_specs({})).itertuples()
    assert failed.rejected == "render_failed" and failed.error.startswith("ZeroDivisionError")
    assert "ZeroDivisionError" in caplog.text
    assert render(build_specs({}))["rejected"].isna().all()


def test_held_out_figure_is_never_cropped(render, build_specs, store, monkeypatch):
    trained, held_out = (store.put(encode_png(Image.new("L", (99, 99), gray))) for gray in (9, 99))
    render_diagram = registry.render_diagram

    def crop_every_image(spec, seed, open_image, *arguments):
        for image in spec.images:
            open_image(image)
        return render_diagram(spec, seed, open_image, *arguments)

    monkeypatch.setattr(registry, "render_diagram", crop_every_image)
    specs = build_specs({"images": (held_out, trained)})
    assert list(render(specs, held_out=[held_out])["crops"]) == [trained]

    get_image_path(store.data_root, held_out).write_bytes(b"damaged")
    with pytest.raises(UserError, match="was damaged"):
        render(specs)
