"""`parse_chart` on charts of a stock matplotlib `Axes`, with exact text in place of OCR."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from scigram.protocols.models import TextBox
from scigram.scene_graphs.parsing.charts.chart import parse_chart
from scigram.scene_graphs.parsing.figure import parse_figure

TREES = ["Oak", "Pine", "Maple", "Birch"]
HEIGHTS = [35, 60, 22, 48]
YEARS = [0, 10, 20, 30]


def create_axes():
    return Figure(figsize=(5.5, 4.2), layout="constrained").add_subplot()


def rasterize_axes(axes):
    """Return the image of the figure of `axes`, and a line for each text that it draws."""
    canvas = FigureCanvasAgg(axes.figure)
    canvas.draw()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    lines = {}
    cells = [cell.get_text() for table in axes.tables for cell in table.get_celld().values()]
    for text in axes.figure.findobj(Text) + cells:
        left, bottom, right, top = map(round, text.get_window_extent().padded(3).extents)
        box = max(left, 0), max(image.height - top, 0), right, image.height - bottom
        is_inside = 0 <= box[0] < right and box[1] < box[3]
        if text.get_visible() and text.get_text() and is_inside:
            lines[box] = TextBox(text.get_text(), 0.99, *box)
    return image, list(lines.values())


def read_values(image, lines):
    graph = parse_chart(image, lines)
    graph = graph and graph.select_confident(0.9)
    return {
        tuple(graph.get_node(key).text for key in (mark.category, mark.series) if key): mark.value
        for mark in (graph.marks if graph else ())
    }


def approximate_values(names, values):
    return pytest.approx({(str(n),): v for n, v in zip(names, values, strict=True)}, rel=0.03)


def plot_curve(values=HEIGHTS, **options):
    axes = create_axes()
    axes.plot(YEARS, values, linewidth=2.5, **options)
    axes.set(xticks=YEARS, yticks=range(0, 81, 20), ylim=(0, 80))
    return axes


@pytest.mark.parametrize("method", ["bar", "barh"])
def test_bars_are_read_from_the_axis(method):
    axes = create_axes()
    getattr(axes, method)(TREES, HEIGHTS)
    axes.set(**{"yticks" if method == "bar" else "xticks": range(0, 71, 10)})
    image, lines = rasterize_axes(axes)
    assert read_values(image, lines) == approximate_values(TREES, HEIGHTS)
    graph = parse_figure(image, lines, "")
    assert (graph.diagram_type, graph.complete, graph.value_step) == ("bar_chart", ("values",), 10)


def plot_grouped_bars():
    axes = create_axes()
    for index, name in enumerate(["North", "South", "East"]):
        axes.bar(np.arange(4) + (index - 1) / 4, np.add(HEIGHTS, 5 * index), 0.25, label=name)
    axes.set(yticks=range(0, 101, 20))
    axes.set_xticks(range(4), TREES)
    return axes


def test_grouped_bars_get_their_series_from_the_legend():
    axes = plot_grouped_bars()
    axes.legend()
    values = read_values(*rasterize_axes(axes))
    assert len(values) == 12
    assert values["Maple", "East"] == pytest.approx(32, rel=0.03)
    assert values["Oak", "North"] == pytest.approx(35, rel=0.03)


def test_grouped_bars_without_a_legend_give_no_values():
    assert not read_values(*rasterize_axes(plot_grouped_bars()))


def test_stacked_bars_give_no_values():
    axes = create_axes()
    axes.bar(TREES, HEIGHTS)
    axes.bar(TREES, 15, bottom=HEIGHTS)
    axes.set(yticks=range(0, 101, 20))
    assert not read_values(*rasterize_axes(axes))


@pytest.mark.parametrize("color", ["tab:red", "black"])
def test_curve_is_read_at_the_x_ticks(color):
    axes = plot_curve(color=color, marker="o")
    axes.set(title="Growth of a Tree", xlabel="Age in years", ylabel="Height")
    image, lines = rasterize_axes(axes)
    assert read_values(image, lines) == approximate_values(YEARS, HEIGHTS)
    graph = parse_chart(image, lines).select_confident(0.9)
    titles = {node.role: node.text for node in graph.list_nodes("title", "x_axis")}
    assert titles == {"title": "Growth of a Tree", "x_axis": "Age in years"}


def test_two_curves_are_read_only_with_a_legend():
    axes = plot_curve(label="Oak")
    axes.plot(YEARS, [20, 40, 50, 20], linewidth=2.5, label="Pine")
    assert not read_values(*rasterize_axes(axes))
    axes.legend(loc="upper right")
    values = read_values(*rasterize_axes(axes))
    assert (values["10", "Oak"], values["10", "Pine"]) == (60, 40)


def test_logarithmic_scale_is_read_unless_its_exponents_are_flattened():
    axes = create_axes()
    axes.semilogy(YEARS, [100, 1000, 10000, 1000], linewidth=2.5)
    axes.set(xticks=YEARS, ylim=(10, 100000))
    axes.set_yticks(10 ** np.arange(1, 6), ["10¹", "10²", "10³", "10⁴", "10⁵"])
    image, lines = rasterize_axes(axes)
    assert read_values(image, lines) == approximate_values(YEARS, [100, 1000, 10000, 1000])
    digits = str.maketrans("¹²³⁴⁵", "12345")
    assert not read_values(image, [replace(n, text=n.text.translate(digits)) for n in lines])


def test_misread_tick_label_does_not_change_the_scale():
    image, lines = rasterize_axes(plot_curve())
    lines = [replace(line, text="90") if line.text == "60" else line for line in lines]
    assert read_values(image, lines) == approximate_values(YEARS, HEIGHTS)


def test_second_value_axis_gives_no_values():
    axes = plot_curve()
    axes.twinx().set(yticks=range(0, 501, 100))
    assert not read_values(*rasterize_axes(axes))


@pytest.mark.parametrize(("label_format", "is_read"), [("%d%%", True), (lambda _: "25%", False)])
def test_pie_is_read_if_its_percentages_agree_with_its_angles(label_format, is_read):
    axes = create_axes()
    axes.pie([50, 25, 12.5, 12.5], labels=TREES, autopct=label_format)
    expected = approximate_values(TREES, [50, 25, 12, 12]) if is_read else {}
    assert read_values(*rasterize_axes(axes)) == expected


def test_ruled_table_is_read_by_its_headers():
    axes = create_axes()
    axes.axis("off")
    rows = [["Tree", "Height", "Age"], ["Oak", "35", "120"], ["Pine", "60", "80"]]
    axes.table(rows, bbox=(0, 0.3, 1, 0.4))
    assert read_values(*rasterize_axes(axes)) == {
        ("Oak", "Height"): 35,
        ("Oak", "Age"): 120,
        ("Pine", "Height"): 60,
        ("Pine", "Age"): 80,
    }


@pytest.mark.parametrize("size", [(1, 1), (3, 200), (300, 200)])
def test_noise_with_a_column_of_numbers_has_no_values(size):
    pixels = np.random.default_rng(0).integers(0, 256, (*size[::-1], 3), np.uint8)
    lines = [TextBox(f"{9 - row}%", 1, 0, 25 * row, 20, 25 * row + 20) for row in range(7)]
    assert not read_values(Image.fromarray(pixels), lines)
