import numpy as np
import pytest

from scigram.scene_graphs.parsing.confidence import CONFIDENT


def list_edges(graph):
    graph = graph.select_confident(CONFIDENT)
    texts = {node.id: node.text for node in graph.nodes}
    return sorted(
        f"{texts[edge.source]} {'->' if edge.directed else '--'} {texts[edge.target]}"
        for edge in graph.edges
    )


@pytest.fixture
def boxes(figure):
    """A figure with a box in each corner."""
    figure.draw_box("Grass", 120, 80, "#60c060")
    figure.draw_box("Rabbit", 520, 80)
    figure.draw_box("Mouse", 120, 400)
    figure.draw_box("Eagle", 520, 400)
    return figure


@pytest.mark.parametrize("head", ["filled", "open"])
@pytest.mark.parametrize("width", [2, 4])
def test_crossing_arrows_keep_their_direction(boxes, head, width):
    boxes.draw_arrow((160, 106), (480, 373), head=head, width=width)
    boxes.draw_arrow((160, 374), (480, 107), head=head, width=width)
    boxes.draw_arrow((464, 400), (177, 400), head=head, width=width)
    graph = boxes.parse()
    assert list_edges(graph) == ["Eagle -> Mouse", "Grass -> Eagle", "Mouse -> Rabbit"]
    assert graph.complete == ("labels", "edges")


def test_shape_has_its_name_color_and_box(boxes):
    grass, rabbit, *_ = boxes.parse().nodes
    assert (grass.shape, grass.color, rabbit.color) == ("rectangle", "green", "white")
    assert grass.shape_bbox == pytest.approx((65, 55, 175, 105), abs=4)


def test_curved_and_block_arrows_are_edges(boxes):
    angles = np.linspace(0, np.pi, 30)
    boxes.draw_arrow(*zip(140 + 70 * np.sin(angles), 240 - 133 * np.cos(angles), strict=True))
    boxes.draw_box("Sun", 520, 220)
    corners = [(-10, 190), (-10, 145), (-25, 145), (0, 112), (25, 145), (10, 145), (10, 190)]
    boxes.draw.polygon([(520 + x, y) for x, y in corners], "orange")
    assert list_edges(boxes.parse()) == ["Grass -> Mouse", "Sun -> Rabbit"]


def test_arrows_between_bare_texts_are_edges(figure):
    for index, text in enumerate(["Egg", "Larva", "Adult"]):
        figure.draw_text(text, 320, 80 + 150 * index)
    figure.draw_arrow((320, 100), (320, 210))
    figure.draw_arrow((320, 250), (320, 360))
    assert list_edges(figure.parse()) == ["Egg -> Larva", "Larva -> Adult"]


def test_arrows_between_captioned_images_are_edges(figure):
    for index, text in enumerate(["Egg", "Larva", "Adult"]):
        figure.draw.circle((100 + 220 * index, 200), 40, "brown")
        figure.draw_text(text, 100 + 220 * index, 262)
    figure.draw_arrow((270, 200), (150, 200))
    figure.draw_arrow((370, 200), (490, 200))
    assert list_edges(figure.parse()) == ["Larva -> Adult", "Larva -> Egg"]


def test_text_beside_or_on_an_arrow_is_its_label(boxes):
    boxes.draw_arrow((176, 80), (463, 80))
    boxes.draw_text("feeds", 320, 62)
    boxes.draw_arrow((176, 400), (285, 400), head=None)
    boxes.draw_text("flees", 320, 400)
    boxes.draw_arrow((355, 400), (463, 400))
    graph = boxes.parse()
    assert list_edges(graph) == ["Grass -> Rabbit", "Mouse -> Eagle"]
    assert [edge.text for edge in graph.edges] == ["feeds", "flees"]
    assert [node.text for node in graph.list_nodes("note")] == ["feeds", "flees"]


def test_plain_lines_are_undirected_edges(boxes):
    boxes.draw_arrow((176, 80), (464, 80), head=None)
    boxes.draw_arrow((120, 106), (120, 374), head=None)
    assert list_edges(boxes.parse()) == ["Grass -- Mouse", "Grass -- Rabbit"]


def test_arrow_with_two_heads_is_not_a_directed_edge(boxes):
    boxes.draw_arrow((300, 80), (463, 80))
    boxes.draw_arrow((300, 80), (177, 80))
    graph = boxes.parse()
    assert (list_edges(graph), graph.complete) == ([], ())


def test_graph_with_an_unexplained_arrow_is_incomplete(boxes):
    boxes.draw_arrow((176, 80), (463, 80))
    boxes.draw_arrow((160, 374), (320, 240))
    graph = boxes.parse()
    assert (list_edges(graph), graph.complete) == (["Grass -> Rabbit"], ())


@pytest.mark.parametrize("gap", [8, 14, 20])
def test_arrowhead_without_a_shaft_is_not_reversed_or_omitted_from_a_complete_graph(figure, gap):
    for text, x, y in [("Grass", 120, 80), ("Mouse", 120, 240), ("Eagle", 120, 400)]:
        figure.draw_box(text, x, y)
    figure.draw_box("Fox", 230 + gap, 240)
    figure.draw_arrow((120, 106), (120, 213))
    figure.draw_arrow((120, 266), (120, 373))
    figure.draw_arrow((175, 240), (174 + gap, 240))
    graph = figure.parse()
    assert list_edges(graph) == ["Grass -> Mouse", "Mouse -> Eagle"]
    assert graph.complete == ()
