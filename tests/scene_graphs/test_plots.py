"""The graphs of rendered plots, checked against their pixels."""

from contextlib import suppress
from itertools import combinations
from random import Random
from unittest.mock import patch

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image, ImageChops
from scipy import ndimage

from scigram.scene_graphs.rendering import registry
from scigram.scene_graphs.rendering.context import Drawing, RenderError
from scigram.scene_graphs.rendering.plots import palettes
from scigram.scene_graphs.spec import DiagramSpec, Edit

PLOT_TYPES = ("bar_chart", "line_chart", "pie_chart", "table", "timeline", "circuit")
LABELS = ("Oak", "Silver birch", "Pine", "Maple", "Elm")
SEED_COUNT = 8


def create_spec(diagram_type, seed, **fields):
    random = Random(seed)
    labels = LABELS[: random.randint(3, 5)]
    series = ("North", "South") if diagram_type in ("bar_chart", "line_chart", "table") else ()
    numbers = iter(random.sample(range(10, 130, 10), 10))
    values = [[next(numbers) for _ in series or [None]] for _ in labels]
    defaults = {"labels": labels, "series": series, "title": "Trees", "value_axis": "Height (m)"}
    if diagram_type == "table":
        defaults["cells"] = [list(map(str, row)) for row in values]
    elif diagram_type != "circuit":
        defaults["values"] = values
    return DiagramSpec(diagram_type=diagram_type, **defaults | fields)


def render_spec(spec, seed, **options):
    """Return the registry's drawing of `spec`, without the resampling and noise that it adds."""
    with (
        patch.object(registry, "finish_drawing", lambda drawing, *_: drawing),
        patch.object(registry, "encode_image", lambda image, _: image),
    ):
        return Drawing(*registry.render_diagram(spec, seed, Image.open, **options))


def render_samples(diagram_type, **fields):
    """Return (spec, pixels, graph) for each seed that is not rejected."""
    samples = []
    for seed in range(SEED_COUNT):
        spec = create_spec(diagram_type, seed, **fields)
        with suppress(RenderError):
            image, graph = render_spec(spec, seed)
            samples.append((spec, np.asarray(image).astype(int), graph))
    assert len(samples) >= SEED_COUNT - 1
    return samples


def find_color(pixels, name, codes=palettes.TRAINING_PALETTES):
    """Return the mask of the pixels that have the colour `name` in any palette."""
    index = palettes.COLOR_NAMES.index(name)
    colors = [np.multiply(to_rgb(palette.split()[index]), 255).round() for palette in codes]
    return np.any([(pixels == color).all(axis=2) for color in colors], axis=0)


def fit_tick_labels(graph):
    """Return the value axis (0 for x, 1 for y) and its pixel-to-value polynomial."""
    notes = graph.list_nodes("note")
    for axis in (0, 1):
        across = [round(node.bbox.centre[1] if axis == 0 else node.bbox.right) for node in notes]
        if across[0] == across[1] or axis == 1:
            count = next((i for i, side in enumerate(across) if side != across[0]), len(notes))
            ticks = notes[: max(count, 2)]
            positions = [node.bbox.centre[axis] for node in ticks]
            return axis, np.polyfit(positions, [float(node.text) for node in ticks], 1)


def get_expected_value(spec, graph, mark):
    row = spec.labels.index(graph.get_node(mark.category).text)
    column = spec.series.index(graph.get_node(mark.series).text) if mark.series else 0
    return float((spec.cells or spec.values)[row][column])


def test_bar_ends_at_its_value_on_the_axis_and_has_its_legend_color():
    for spec, pixels, graph in render_samples("bar_chart"):
        axis, polynomial = fit_tick_labels(graph)
        for mark in graph.marks:
            regions, _ = ndimage.label(find_color(pixels, graph.get_node(mark.series).color))
            x, y = map(int, mark.bbox.centre)
            assert regions[y, x]
            rows, columns = ndimage.find_objects(regions)[regions[y, x] - 1]
            value = np.polyval(polynomial, rows.start if axis else columns.stop)
            assert mark.value == get_expected_value(spec, graph, mark)
            assert value == pytest.approx(mark.value, abs=3 * abs(polynomial[0]))
            categories = graph.list_nodes("category")
            position = mark.bbox.centre[1 - axis]
            nearest = min(categories, key=lambda node: abs(node.bbox.centre[1 - axis] - position))
            assert nearest.id == mark.category


def test_line_passes_through_each_value_above_its_category():
    for spec, pixels, graph in render_samples("line_chart"):
        _, (slope, intercept) = fit_tick_labels(graph)
        for mark in graph.marks:
            x = round(graph.get_node(mark.category).bbox.centre[0])
            y = round((get_expected_value(spec, graph, mark) - intercept) / slope)
            window = pixels[y - 6 : y + 7, x - 6 : x + 7]
            assert find_color(window, graph.get_node(mark.series).color).any()


def test_slice_areas_are_proportional_to_values():
    for spec, pixels, graph in render_samples("pie_chart"):
        areas = []
        for mark in graph.marks:
            mask = find_color(pixels, graph.get_node(mark.category).color)[mark.bbox.slices]
            areas.append(ndimage.binary_fill_holes(mask).sum())
        values = np.array([get_expected_value(spec, graph, mark) for mark in graph.marks])
        assert np.divide(areas, sum(areas)) == pytest.approx(values / values.sum(), abs=0.02)


def test_cell_is_in_the_row_and_column_of_its_headers():
    for spec, _, graph in render_samples("table"):
        assert len(graph.marks) == 2 * len(spec.labels)
        for mark in graph.marks:
            (cell,) = [node for node in graph.nodes if mark.bbox.contains(node.bbox)]
            assert cell.bbox.has_vertical_overlap(graph.get_node(mark.category).bbox)
            assert cell.bbox.has_horizontal_overlap(graph.get_node(mark.series).bbox)
            assert float(cell.text) == mark.value == get_expected_value(spec, graph, mark)


@pytest.mark.parametrize(
    ("value_axis", "order", "sign"),
    [("Year", "time", 1), ("Million years ago", "time", -1), ("pH", "scale", 1)],
)
def test_event_is_at_its_value_on_the_timeline(value_axis, order, sign):
    for spec, _, graph in render_samples("timeline", value_axis=value_axis):
        anchors = np.array([graph.get_node(mark.category).anchor for mark in graph.marks])
        axis = np.ptp(anchors, axis=0).argmax()
        ticks = sorted(graph.list_nodes("note"), key=lambda node: node.bbox.centre[axis])
        positions = [node.bbox.centre[axis] for node in ticks]
        values = np.interp(anchors[:, axis], positions, [float(node.text) for node in ticks])
        expected = {mark.category: get_expected_value(spec, graph, mark) for mark in graph.marks}
        assert values == pytest.approx(list(expected.values()), abs=0.5)
        assert graph.order == order
        assert list(graph.sequence) == sorted(expected, key=lambda key: sign * expected[key])


def test_circuit_edges_are_the_wires_between_symbols():
    for _, pixels, graph in render_samples("circuit"):
        wires = pixels.sum(axis=2) < 560
        components = graph.list_nodes("label")
        for node in graph.nodes:
            wires[(node.shape_bbox or node.bbox).pad(3).slices] = False
            wires[node.bbox.slices] = False
        nets, _ = ndimage.label(wires, np.ones((3, 3)))
        terminals = {node.id: set(nets[node.shape_bbox.pad(5).slices].flat) for node in components}
        pairs = {(a, b) for a, b in combinations(terminals, 2) if terminals[a] & terminals[b] - {0}}
        assert pairs == {(edge.source, edge.target) for edge in graph.edges}
        assert all(len(nets - {0}) == 2 for nets in terminals.values())


def test_label_that_names_a_component_gets_its_symbol():
    spec = create_spec("circuit", 0, labels=("Light bulb", "Dry cell", "Switch", "Voltmeter"))
    kinds = [node.kind for node in render_spec(spec, 0).graph.list_nodes("label")]
    assert kinds == ["lamp", "cell", "switch", "voltmeter"]


@pytest.mark.parametrize("diagram_type", PLOT_TYPES)
def test_swapping_labels_changes_pixels_only_near_those_labels(diagram_type):
    for seed in range(4):
        spec = create_spec(diagram_type, seed, edit=Edit(kind="swap_labels", indexes=(0, 1)))
        edited_spec = spec.model_copy(update={"is_counterfactual": True})
        original, edited = render_spec(spec, seed), render_spec(edited_spec, seed)
        difference = np.array(ImageChops.difference(original.image, edited.image))
        assert difference.any()
        for node in original.graph.nodes + edited.graph.nodes:
            if node.text in LABELS[:2]:  # a slice's value is directly below its label
                difference[node.bbox.pad(30 if diagram_type == "pie_chart" else 3).slices] = 0
        assert not difference.any()


@pytest.mark.parametrize("diagram_type", PLOT_TYPES[:-1])
def test_swapping_values_changes_the_marks_and_not_the_axis(diagram_type):
    spec = create_spec(diagram_type, 1, edit=Edit(kind="swap_values", indexes=(0, 2)))
    edited_spec = spec.model_copy(update={"is_counterfactual": True})
    original, edited = render_spec(spec, 1).graph, render_spec(edited_spec, 1).graph
    for mark in edited.marks:
        assert mark.value == get_expected_value(edited_spec.apply_edit(), edited, mark)
    assert (original.width, original.height) == (edited.width, edited.height)
    assert original.value_step == edited.value_step


@pytest.mark.parametrize("diagram_type", PLOT_TYPES)
def test_text_is_drawn_literally_inside_its_box(diagram_type):
    title = r"$\frac$ costs $5 & 10%_^"
    spec = create_spec(diagram_type, 2, title=title)
    image, graph = render_spec(spec, 2)
    assert graph.list_nodes("title")[0].text == title
    assert image.tobytes() == render_spec(spec, 2).image.tobytes()
    pixels = np.asarray(image.convert("L"))
    assert all(np.ptp(pixels[node.bbox.slices]) > 60 for node in graph.nodes)


def test_values_that_an_axis_cannot_tell_apart_are_printed():
    fields = {"labels": LABELS[:3], "series": (), "values": [[500], [501], [3]]}
    for _, _, graph in render_samples("bar_chart", **fields):
        assert [mark.text for mark in graph.marks] == ["500", "501", "3"]


def test_held_out_style_uses_a_held_out_palette():
    image, graph = render_spec(create_spec("bar_chart", 0), 0, held_out_style=True)
    x, y = map(int, graph.marks[0].bbox.centre)
    name = graph.get_node(graph.marks[0].series).color
    assert find_color(np.asarray(image), name, palettes.HELD_OUT_PALETTES)[y, x]
    training_codes = set(" ".join(palettes.TRAINING_PALETTES).split())
    assert training_codes.isdisjoint(" ".join(palettes.HELD_OUT_PALETTES).split())


@pytest.mark.parametrize(
    ("diagram_type", "fields", "reason"),
    [
        ("bar_chart", {"values": [[1]]}, "invalid_spec"),
        ("pie_chart", {"labels": ("A", "B"), "values": [[0], [2]]}, "invalid_spec"),
        ("timeline", {"labels": ("A",), "values": [[float("nan")]]}, "invalid_spec"),
        ("table", {"title": "word " * 200}, "does_not_fit"),
        ("circuit", {"labels": ("A", " ")}, "invalid_spec"),
        ("line_chart", {"title": "细胞"}, "missing_glyph"),
    ],
)
def test_spec_that_cannot_be_drawn_is_rejected(diagram_type, fields, reason):
    with pytest.raises(RenderError, match=reason):
        render_spec(create_spec(diagram_type, 0, **fields), 0)
