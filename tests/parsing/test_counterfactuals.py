from random import Random

import numpy as np
from PIL import Image

from scigram.protocols.models import TextBox
from scigram.scene_graphs.parsing.counterfactuals import create_counterfactuals
from scigram.scene_graphs.parsing.editing.slots import extract_slot

PARTS = ("Nucleus", "Cell wall", "Vacuole", "Chloroplast")


def crop_glyphs(image, node):
    return np.asarray(image.convert("L").crop(node.bbox)) < 128


def test_swapped_labels_have_the_pixels_of_their_new_text(figure):
    figure.draw_parts(*PARTS)
    graph = figure.parse()
    [(image, edited)] = create_counterfactuals(figure.image, graph, Random(0), 1)
    expected_glyphs = {node.text: crop_glyphs(figure.image, node) for node in graph.nodes}
    assert (
        sum(old.text != new.text for old, new in zip(graph.nodes, edited.nodes, strict=True)) == 2
    )
    for old, new in zip(graph.nodes, edited.nodes, strict=True):
        assert (crop_glyphs(image, new) != expected_glyphs[new.text]).mean() < 0.05
        assert (new.bbox.left, new.anchor) == (old.bbox.left, old.anchor)


def test_counterfactuals_are_distinct_and_reproducible(figure):
    figure.draw_parts(*PARTS)
    graph = figure.parse()
    first, second = (
        create_counterfactuals(figure.image, graph, Random(1), 5, ["enzyme", "orbit"])
        for _ in range(2)
    )
    assert len({image.tobytes() for image, _ in first}) == 5
    assert [image.tobytes() for image, _ in first] == [image.tobytes() for image, _ in second]
    assert {"Enzyme", "Orbit"} & {node.text for _, edited in first for node in edited.nodes}


def test_label_that_does_not_fit_is_not_swapped(figure):
    figure.draw_box("Egg", 100, 100)
    figure.draw_text("Endoplasmic reticulum", 400, 300)
    for _, edited in create_counterfactuals(figure.image, figure.parse(), Random(0), 4):
        assert edited.nodes[0].text == "Egg"


def test_label_on_a_textured_background_is_not_edited(figure):
    noise = np.random.default_rng(0).integers(120, 255, (480, 640, 3), np.uint8)
    figure.image.frombytes(noise.tobytes())
    figure.draw_text("Forest", 100, 100)
    figure.draw_text("Meadow", 400, 300)
    assert create_counterfactuals(figure.image, figure.parse(), Random(0), 4) == []


def test_vertical_label_has_no_slot(figure):
    figure.draw_text("Energy", 100, 100)
    figure.image = figure.image.transpose(Image.Transpose.ROTATE_90)
    figure.lines = [TextBox("Energy", 0.99, 88, 505, 112, 575)]
    graph = figure.parse()
    assert extract_slot(np.asarray(figure.image), graph.nodes[0], graph) is None
