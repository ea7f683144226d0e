import pytest


def test_straight_leader_line_has_its_far_end_as_anchor(figure):
    figure.draw_parts("Nucleus", "Vacuole")
    graph = figure.parse()
    assert graph.edges == ()
    for node, expected in zip(graph.nodes, [(200, 130), (200, 200)], strict=True):
        assert node.anchor == pytest.approx(expected, abs=4)


@pytest.mark.parametrize("extension", [(200, 130, 150, 200), (394, 120, 220, 200)])
def test_bent_or_forked_leader_line_has_no_anchor(figure, extension):
    figure.draw_parts("Nucleus")
    figure.draw.line(extension, "black", 2)
    assert figure.parse().nodes[0].anchor is None


@pytest.fixture
def panels(figure):
    for x, label, letter in [(150, "Solid", "(a)"), (480, "Liquid", "(b)")]:
        figure.draw.ellipse((x - 100, 120, x + 100, 380), "skyblue")
        figure.draw_text(label, x, 60)
        figure.draw_text(letter, x, 440)
    return figure


def test_labels_are_assigned_to_their_panels(panels):
    graph = panels.parse()
    groups = {node.text: graph.get_node(*node.groups).text for node in graph.list_nodes("label")}
    assert (groups, graph.complete) == ({"Solid": "(a)", "Liquid": "(b)"}, ("groups",))


def test_panels_are_incomplete_if_the_caption_cites_another(panels):
    assert panels.parse("(a) Ice, (b) water and (c) steam.").complete == ()


def test_legend_entries_have_the_colors_of_their_swatches(figure):
    for y, text, color in [(100, "Forest", "#30a030"), (150, "Ocean", "#3070d0")]:
        figure.draw.rectangle((100, y - 9, 125, y + 9), color)
        figure.draw_text(text, 135, y, "lm")
    entries = [(node.text, node.color) for node in figure.parse().list_nodes("series")]
    assert entries == [("Forest", "green"), ("Ocean", "blue")]
