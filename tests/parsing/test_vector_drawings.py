import io
from types import SimpleNamespace

import matplotlib as mpl
import pandas as pd
import pygraphviz
import pypdfium2 as pdfium
import pytest
from matplotlib.figure import Figure
from pdf_files import build_pdf, draw_text

from scigram.images.bounding_box import BoundingBox
from scigram.images.decoding import decode
from scigram.images.drawing import VectorDrawing
from scigram.images.svg_drawing import extract_svg_drawing
from scigram.pipelines.synthesis.scenes.options import ParsingOptions
from scigram.pipelines.synthesis.scenes.parsed import parse_figures
from scigram.protocols.models import TextBox
from scigram.readers.curriculum import read_curriculum
from scigram.readers.pdf.images import crop_figure
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.parsing.figure import parse_figure
from scigram.services.figure_parser import FigureParser
from scigram.services.image_store import ImageStore

EDGES = {("algae", "krill"), ("krill", "cod"), ("cod", "harbour seal"), ("krill", "harbour seal")}
BOXES = """<rect x="20" y="30" width="100" height="40" fill="none" stroke="black"/>
<rect x="260" y="30" width="100" height="40" fill="none" stroke="black"/>
<g font-size="16" text-anchor="middle"><text x="70" y="55">ice</text>
<text x="310" y="55">water</text></g>"""


def build_svg(content):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 120">{content}</svg>'.encode()


def parse_file(data, ocr_lines=()):
    if data.startswith(b"%PDF"):
        with pdfium.PdfDocument(data) as document:
            jpeg, drawing = crop_figure(document, 0, BoundingBox(0, 0, *document[0].get_size()))
        return parse_figure(decode(jpeg), ocr_lines, "", VectorDrawing.model_validate_json(drawing))
    image = decode(data)
    return parse_figure(image, ocr_lines, "", extract_svg_drawing(data, image.size))


def list_arrows(graph):
    edges = [edge for edge in graph.select_confident(0.9).edges if edge.directed]
    return {(graph.get_node(e.source).text, graph.get_node(e.target).text) for e in edges}


@pytest.fixture
def without_tracing(monkeypatch):
    target = "scigram.scene_graphs.parsing.arrows.edges.find_connectors"
    monkeypatch.setattr(target, lambda _: ([], 0))


@pytest.mark.usefixtures("without_tracing")
@pytest.mark.parametrize(("file_format", "arrowhead"), [("svg", "vee"), ("pdf", "normal")])
def test_graphviz_drawing_gives_its_nodes_and_edges(file_format, arrowhead):
    source = pygraphviz.AGraph(directed=True)
    source.node_attr.update(shape="box", style="filled", fillcolor="lightblue")
    source.add_edges_from(sorted(EDGES), arrowhead=arrowhead)
    graph = parse_file(source.draw(format=file_format, prog="dot"))
    assert list_arrows(graph) == EDGES and "edges" in graph.complete
    assert {(n.shape, n.color, n.confidence) for n in graph.nodes} == {("rectangle", "blue", 1)}


@pytest.mark.usefixtures("without_tracing")
@pytest.mark.parametrize("file_format", ["svg", "pdf"])
def test_matplotlib_drawing_gives_rotated_text_and_curved_arrows(file_format):
    figure, buffer = Figure(figsize=(4, 2)), io.BytesIO()
    box = {"boxstyle": "round", "facecolor": "white"}
    target = figure.text(0.7, 0.5, "vapour", bbox=box)
    for text, y, style in (("ice", 0.2, "->"), ("water", 0.8, "-|>")):
        arrow = {
            "arrowstyle": style,
            "connectionstyle": "arc3,rad=0.1",
            "patchB": target.get_bbox_patch(),
        }
        figure.add_artist(
            mpl.text.Annotation(
                text, (0.75, 0.52), (0.2, y), "figure fraction", bbox=box, arrowprops=arrow
            )
        )
    figure.text(0.05, 0.3, "rising energy", rotation=90)
    with mpl.rc_context({"svg.fonttype": "none"}):
        figure.savefig(buffer, format=file_format)
    graph = parse_file(buffer.getvalue())
    assert list_arrows(graph) == {("ice", "vapour"), ("water", "vapour")}
    rotated = next(node for node in graph.nodes if node.text == "rising energy")
    assert rotated.bbox.height > 4 * rotated.bbox.width


@pytest.mark.usefixtures("without_tracing")
@pytest.mark.parametrize(
    ("marker", "expected"),
    [
        ('<path d="M0 0L8 4L0 8z"/>', {("ice", "water")}),
        ('<circle cx="4" cy="4" r="4"/>', set()),
        ('<path d="M0 4L4 0L8 4L4 8z"/>', set()),
    ],
)
def test_only_a_tapered_marker_is_an_arrowhead(marker, expected):
    line = f"""<style>line {{stroke: black; marker-end: url(#m)}}</style>
    <marker id="m" markerWidth="8" markerHeight="8" refX="8" refY="4" orient="auto">{marker}
    </marker><line x1="120" y1="50" x2="260" y2="50"/>"""
    assert list_arrows(parse_file(build_svg(BOXES + line))) == expected


def test_exact_text_replaces_ocr_and_covered_text_is_ignored():
    content = """<text x="20" y="100">covered</text>
    <rect y="80" width="120" height="30" fill="white"/><path d="M280 90h50v12h-50z"/>
    <text x="150" y="100">10<tspan dy="-5" font-size="8">3</tspan></text>"""
    ocr_lines = [
        TextBox("lce", 0.99, 150, 105, 210, 150),
        TextBox("steam", 0.99, 710, 225, 850, 265),
    ]
    graph = parse_file(build_svg(BOXES + content), ocr_lines)
    assert {node.text for node in graph.nodes} == {"ice", "water", "10³", "steam"}


def test_external_file_is_not_read(tmp_path):
    (tmp_path / "other.svg").write_bytes(build_svg(BOXES))
    data = build_svg(f'<image href="{tmp_path}/other.svg" width="400" height="120"/>')
    assert extract_svg_drawing(data, (400, 120)) == VectorDrawing(
        texts=(), polylines=(), is_complete=True
    )


@pytest.mark.parametrize("data", [b"<svg", b'<svg width="0" height="0"/>'])
def test_invalid_svg_has_no_drawing(data):
    assert extract_svg_drawing(data, (10, 10)) is None


def test_node_parses_the_figures_of_a_pdf_book_and_an_svg_file(tmp_path):
    prose = "Ice melts when it absorbs enough heat from the air that surrounds it on a warm day."
    page = (
        draw_text(50, 740, prose)
        + "135 562 55 55 re 300 562 55 55 re 190 590 m 292 590 l S\n"
        + "300 590 m 292 593 l 292 587 l f\n"
        + draw_text(157, 587, "ice", size=8)
        + draw_text(318, 587, "water", size=8)
        + draw_text(100, 540, "Figure 1: Melting of ice.")
    )
    (tmp_path / "book.pdf").write_text(build_pdf(page))
    figures = read_curriculum(tmp_path / "book.pdf").figures
    store = ImageStore(data_root=tmp_path)
    files = {figures["url"].item(): figures["data"].item(), "ice.svg": build_svg(BOXES)}
    diagrams = pd.DataFrame({"url": list(files), "sha256": map(store.put, files.values())})
    diagrams = diagrams.assign(topic_id=0, caption="", alt="")
    ocr = SimpleNamespace(read=lambda images: [[] for _ in images])
    options = ParsingOptions(enabled=True, counterfactuals=0)
    terms, parser = pd.DataFrame(columns=["topic_id", "term"]), FigureParser(data_root=tmp_path)

    def parse_graphs(book_figures):
        scenes = parse_figures(diagrams, diagrams, terms, ocr, parser, options, 0, book_figures)
        return map(SceneGraph.model_validate_json, scenes["graph"])

    from_pdf, from_svg = parse_graphs(figures)
    assert list_arrows(from_pdf) == {("ice", "water")}
    assert [node.text for node in from_svg.nodes] == ["ice", "water"]
    from_older_table, _ = parse_graphs(figures.drop(columns="drawing"))
    assert not from_older_table.nodes


def test_drawing_without_paths_gives_its_text():
    graph = parse_file(build_svg('<text x="20" y="50">ice</text>'))
    assert [node.text for node in graph.nodes] == ["ice"] and not graph.edges


def test_chart_is_parsed_with_exact_text():
    figure, buffer = Figure(figsize=(4, 3)), io.BytesIO()
    figure.subplots().bar(["oak", "elm", "ash"], [30, 10, 20])
    figure.savefig(buffer, format="pdf")
    graph = parse_file(buffer.getvalue())
    values = {graph.get_node(mark.category).text: mark.value for mark in graph.marks}
    assert values == pytest.approx({"oak": 30, "elm": 10, "ash": 20}, abs=0.5)
