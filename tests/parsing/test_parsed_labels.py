from random import Random

import pytest
from PIL import ImageFont

from scigram.scene_graphs.parsing.confidence import CONFIDENT, score_text
from scigram.scene_graphs.tasks import read_text


def test_lines_of_one_label_become_one_node_with_a_tight_box(figure):
    figure.draw_text("Nuclear", 300, 200)
    figure.draw_text("envelope", 300, 223)
    (node,) = figure.parse().nodes
    expected_box = figure.image.point(lambda value: 255 * (value < 200)).getbbox()
    assert node.text == "Nuclear envelope"
    assert node.bbox == pytest.approx(expected_box, abs=2)


def test_blocks_get_their_roles(figure):
    figure.draw_text("The Water Cycle", 320, 30, font=ImageFont.load_default(32))
    texts = ["Cloud", "10 V", "250", "Water falls to the ground as rain.", "(a)", "(b)"]
    for row, text in enumerate(texts):
        figure.draw_text(text, 320, 100 + 60 * row)
    roles = [node.role for node in figure.parse().nodes]
    assert roles == ["title", "label", "label", "note", "note", "group", "group"]


@pytest.mark.parametrize(
    ("text", "ocr_score", "book_text", "expected"),
    [
        ("Stroma", 0.85, "", False),
        ("Stroma", 0.85, "The stroma is a fluid.", True),
        ("R2 = 25 Ω", 0.85, "", True),
        ("Cyctoplasm", 0.99, "the cytoplasm", False),
        ("Sulfur (SO{)", 0.99, "", False),
        ("3×105", 0.99, "", False),
        ("H2O(1)", 0.99, "", False),
        ("Vdelta", 0.99, "", False),
        ("ww", 0.99, "", False),
    ],
)
def test_confidence_depends_on_the_book_and_on_misreadings(text, ocr_score, book_text, expected):
    assert (score_text(text, ocr_score, book_text) >= CONFIDENT) == expected


def test_text_that_is_illegible_at_512_pixels_is_uncertain(figure):
    figure.draw_text("Nucleus", 200, 100)
    figure.draw_text("Membrane", 400, 300, font=ImageFont.load_default(8))
    assert [node.confidence >= CONFIDENT for node in figure.parse().nodes] == [True, False]


def test_lower_case_line_that_is_not_joined_to_its_label_is_uncertain(figure):
    figure.draw_text("Most of the particles go", 100, 100, "lm")
    figure.draw_text("through it", 130, 123, "lm")
    figure.draw_text("gold foil", 170, 300, "lm")
    assert [node.confidence >= CONFIDENT for node in figure.parse().nodes] == [True, False, True]


def test_repeated_text_never_looks_unique(figure):
    figure.draw_text("Vesicle", 100, 100)
    figure.draw_text("Vesicle", 400, 100, confidence=0.8)
    figure.draw_text("K", 100, 300)
    figure.draw_text("K", 400, 300, is_read=False)
    graph = figure.parse().select_confident(CONFIDENT)
    assert sorted(node.text for node in graph.nodes) == ["K", "K", "Vesicle", "Vesicle"]


def test_figure_without_text_has_an_empty_graph(figure):
    graph = figure.parse()
    assert (graph.nodes, graph.complete, graph.width) == ((), (), 640)


def test_prefix_that_also_starts_a_line_of_another_text_is_not_asked(figure):
    for row, text in enumerate(["Fixed shape", "Flows Fixed volume"]):
        figure.draw_text(text, 300, 100 + 200 * row)
    questions = read_text.generate_questions(figure.parse(), Random(0))
    assert [question.answer for question in questions] == ["Flows Fixed volume"]
