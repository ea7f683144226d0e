"""The registry: determinism, rejection, styles, and the checks and finishing of any drawing."""

from random import Random

import numpy as np
import pytest
from diagram_specs import VECTOR_TYPES, create_spec, open_photograph
from PIL import Image, ImageDraw

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Edge, Node, SceneGraph
from scigram.scene_graphs.rendering.checks import check_drawing
from scigram.scene_graphs.rendering.context import Drawing, RenderContext, RenderError
from scigram.scene_graphs.rendering.drawing.crops import choose_crop
from scigram.scene_graphs.rendering.drawing.style import choose_style
from scigram.scene_graphs.rendering.finishing import finish_drawing
from scigram.scene_graphs.rendering.node_link.layouts import choose_layout
from scigram.scene_graphs.rendering.registry import render_diagram
from scigram.scene_graphs.spec import DiagramSpec, Edit, Group, Link

BOX = BoundingBox(100, 100, 200, 120)
LINK = Link(source=0, target=1)


def create_chain(*labels, **fields):
    return DiagramSpec(**{"diagram_type": "chain", "labels": labels, "links": [LINK], **fields})


def create_drawing(boxes, edges=(), size=(500, 400), color="black"):
    image = Image.new("RGB", size, "white")
    for left, top, right, bottom in boxes:
        ImageDraw.Draw(image).rectangle((left, top, right - 1, bottom - 1), color)
    nodes = [Node(id=str(index), text="text", bbox=box) for index, box in enumerate(boxes)]
    fields = {"width": size[0], "height": size[1], "nodes": nodes, "edges": edges}
    return Drawing(image, SceneGraph(diagram_type="chain", **fields))


@pytest.mark.parametrize("diagram_type", VECTOR_TYPES)
def test_the_seed_alone_determines_the_bytes(diagram_type):
    spec = create_spec(diagram_type, 0)
    first, other, again = (render_diagram(spec, seed, open_photograph) for seed in (1, 2, 1))
    assert first == again
    assert first.data != other.data


def test_a_counterfactual_is_the_same_whether_or_not_it_follows_its_original():
    for seed in range(4):
        spec = create_spec("flow_chart", seed, edit=Edit(kind="swap_labels", indexes=(0, 1)))
        counterfactual = spec.model_copy(update={"is_counterfactual": True})
        expected = render_diagram(counterfactual, seed, open_photograph)
        render_diagram(spec, seed, open_photograph)
        assert render_diagram(counterfactual, seed, open_photograph) == expected


@pytest.mark.parametrize("diagram_type", ["tree", "flow_chart", "parts", "layers"])
def test_markup_in_a_label_stays_text(diagram_type):
    labels = ('a"]; x -> y', "<b>&amp;</b>", r"$\alpha$ {0}", "ΔG ≤ 5 µm\nor 3 °C")
    spec = DiagramSpec(diagram_type=diagram_type, labels=labels, links=[LINK])
    graph = render_diagram(spec, 0, open_photograph).graph
    assert tuple(node.text for node in graph.list_nodes("label")) == labels


@pytest.mark.parametrize("diagram_type", ["chain", "cycle", "tree", "network", "parts", "layers"])
@pytest.mark.parametrize("labels", [("alone",), ("one", "two", "three")])
def test_labels_without_links_are_rendered(diagram_type, labels):
    spec = DiagramSpec(diagram_type=diagram_type, labels=labels)
    for seed in range(3):
        assert len(render_diagram(spec, seed, open_photograph).graph.list_nodes("label")) == len(
            labels
        )


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        (create_chain("cell", "細胞"), "missing_glyph"),
        (create_chain("cell", "תא"), "missing_glyph"),
        (create_chain("cell", "x" * 200), "text_too_small"),
        (create_chain("cell", " "), "invalid_spec"),
        (create_chain("cell"), "invalid_spec"),
        (create_chain("cell", links=[Link(source=0, target=0)]), "invalid_spec"),
        (create_chain("a", "b", groups=[Group(text="g", members=[0])] * 2), "invalid_spec"),
        (DiagramSpec(diagram_type="venn", labels=["a"]), "invalid_spec"),
        (DiagramSpec(diagram_type="forces", labels=["a"], values=[[0]]), "invalid_spec"),
        (DiagramSpec(diagram_type="figure", labels=["a"]), "unknown_diagram_type"),
    ],
)
def test_a_spec_that_cannot_be_drawn_is_rejected_with_its_reason(spec, reason):
    with pytest.raises(RenderError, match=f"^{reason}$"):
        render_diagram(spec, 0, open_photograph)


@pytest.mark.parametrize(
    ("drawing", "reason"),
    [
        (create_drawing([BOX, BOX.translate(50, 10)]), "text_overlap"),
        (create_drawing([BOX.translate(350, 0)]), "text_clipped"),
        (create_drawing([BOX], size=(3000, 400)), "text_too_small"),
        (create_drawing([BOX], color="#e0e0e0"), "low_contrast"),
        (
            create_drawing([BOX], [Edge(source="0", target="0", points=[(150, 0), (150, 300)])]),
            "line_crosses_text",
        ),
    ],
)
def test_an_illegible_drawing_fails_its_check(drawing, reason):
    check_drawing(create_drawing([BOX]), 512)
    with pytest.raises(RenderError, match=reason):
        check_drawing(drawing, 512)


def test_finishing_keeps_each_box_on_its_pixels():
    sizes = set()
    for seed in range(12):
        drawing = create_drawing([BOX], size=(500 + seed % 2 * 700, 400))
        image, graph = finish_drawing(drawing, Random(seed), 512)
        dark_box = image.convert("L").point(lambda luma: luma < 128).getbbox()
        assert graph.nodes[0].bbox == pytest.approx(dark_box, abs=1)
        assert image.size == (graph.width, graph.height)
        sizes.add(image.size)
    assert len(sizes) > 2


def test_held_out_styles_share_no_font_or_color_with_training_styles():
    features = {False: set(), True: set()}
    for held_out, seen in features.items():
        for seed in range(60):
            context = RenderContext(Random(seed), open_photograph, held_out_style=held_out)
            style = choose_style(create_chain("a", "b"), context)
            seen |= {style.font, style.heading_font, style.background, *style.swatches}
    assert not features[False] & features[True]


@pytest.mark.parametrize(
    ("diagram_type", "min_fraction", "max_fraction"),
    [("chain", 0.56, 0.78), ("network", 0.42, 0.58)],
)
def test_the_fraction_of_links_in_the_reading_direction(diagram_type, min_fraction, max_fraction):
    links = [LINK, Link(source=1, target=2)]
    spec = DiagramSpec(diagram_type=diagram_type, labels=list("abc"), links=links)
    is_forward = []
    for seed in range(200):
        layout = choose_layout(spec, np.ones((3, 2)), np.ones((2, 2)), 40, Random(seed))
        is_forward += [step[np.abs(step).argmax()] > 0 for step in np.diff(layout.centres, axis=0)]
    assert min_fraction < np.mean(is_forward) < max_fraction


def test_a_line_drawing_is_never_cropped():
    drawing = create_drawing([BOX, BOX.translate(200, 200)]).image
    assert choose_crop("", RenderContext(Random(0), lambda _: drawing), 1, 0.25) is None
    assert choose_crop("", RenderContext(Random(0), open_photograph), 1, 0.25)
