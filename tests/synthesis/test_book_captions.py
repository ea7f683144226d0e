import pandas as pd
import pytest

from scigram.images.bounding_box import BoundingBox
from scigram.pipelines.synthesis.book_captions import compose_captions
from scigram.pipelines.synthesis.book_captions.cleaning import extract_sentences
from scigram.pipelines.synthesis.captions import merge_captions
from scigram.pipelines.synthesis.options import BookCaptionOptions
from scigram.scene_graphs.graph import Node, SceneGraph

NO_GRAPHS = pd.DataFrame(columns=["sha256", "graph", "rejected"])


def compose_figure_captions(caption="", alt="", citations=(), graphs=NO_GRAPHS, image_count=1):
    urls = list("abc"[:image_count])
    figures = pd.DataFrame({"url": urls, "topic_id": 0, "caption": caption, "alt": alt})
    return compose_captions(
        figures.assign(sha256=urls),
        figures.assign(citations=[list(citations)] * image_count),
        graphs,
        BookCaptionOptions(enabled=True, max_words=40),
        seed=0,
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Figure 3.2: a leaf. (credit: work by J. Doe (NASA))", ["A leaf."]),
        ("A wave. (Jonrev, Wikimedia Commons)", ["A wave."]),
        ("The wall ([link]) is thick (see Figure 2).", ["The wall is thick."]),
        ("A tube. http://example.org/a @@BY", ["A tube."]),
        (
            "mRNA leaves, e.g. By a pore. (b) It returns",
            ["mRNA leaves, e.g. By a pore.", "(b) It returns."],
        ),
        ("The same circuit as above. Can you see it? Sample 3.", [None, None, None]),
        ("The crust lies above the mantle.", ["The crust lies above the mantle."]),
        ("", []),
    ],
)
def test_numbering_credits_links_and_cross_references_are_removed(text, expected):
    assert extract_sentences(text) == expected


def test_background_is_dropped_and_each_sentence_has_its_source():
    captions = compose_figure_captions(
        caption="Fires were tamed long ago. They are shown much respect. Arrows mark the draught.",
        alt="Hot air rises up a chimney.",
        citations=["Figure 4 shows a brick fireplace.", "We return to Figure 4 later."],
    )
    assert list(zip(*captions.loc[0, ["sentences", "sources"]], strict=True)) == [
        ("Hot air rises up a chimney.", "alt"),
        ("Arrows mark the draught.", "caption"),
        ("The figure shows a brick fireplace.", "citation"),
    ]


def test_long_alt_text_is_truncated_at_a_sentence():
    alt = " ".join(f"Layer {index} lies on a thick bed of rock." for index in range(50))
    assert len(compose_figure_captions(alt=alt)["sentences"].item()) == 4


def test_caption_of_several_images_describes_none_of_them():
    assert compose_figure_captions("This shows a cell and a leaf.", image_count=2).empty


def test_parsed_graph_gives_a_second_caption_with_its_own_sample_number():
    nodes = [
        Node(id=text, text=text, bbox=BoundingBox(10, top, 60, top + 12))
        for text, top in (("Crust", 10), ("Mantle", 150))
    ]
    graph = SceneGraph(diagram_type="figure", width=200, height=200, nodes=nodes)
    graphs = pd.DataFrame({"sha256": ["a"], "graph": graph.model_dump_json(), "rejected": None})
    book_captions = compose_figure_captions("Earth's layers. The mantle is shown.", graphs=graphs)
    captions = merge_captions(pd.DataFrame(columns=["rejected"]), book_captions)
    assert captions[["origin", "sample"]].to_numpy().tolist() == [["book", 0], ["parsed", 1]]
    assert captions["sources"][1][:2] == ["caption", "scene_graph"]
    assert "Mantle" in captions["caption"][1]


def build_graph_table(*texts, diagram_type="figure", **fields):
    """Return a table with one graph, whose `texts` are in a row. "(a)" and "(b)" are panels."""
    nodes = [
        Node(id=text, text=text, bbox=BoundingBox(200 * index, 0, 200 * index + 90, 20))
        for index, text in enumerate(texts)
    ]
    nodes = [n.model_copy(update={"role": "group"} if n.text[0] == "(" else fields) for n in nodes]
    graph = SceneGraph(diagram_type=diagram_type, width=200 * len(texts), height=99, nodes=nodes)
    return pd.DataFrame({"sha256": ["a"], "graph": graph.model_dump_json(), "rejected": None})


@pytest.mark.parametrize(
    ("sentence", "texts", "diagram_type", "expected"),
    [
        ("A line chart of life.", list("ABCDEFGHI"), "figure", False),
        ("A line chart of life.", ["Time", "Mass"], "figure", True),
        ("A line chart of life.", ["Time", "10"], "bar_chart", False),
        ("A line chart of life.", ["Time", "10"], "line_chart", True),
        ("A layer is labeled “Mantle”.", ["Crust", "Core"], "figure", False),
        ("A layer is labeled “Mantle”.", ["Crust", "Upper mant1e"], "figure", True),
        ("A resistor has R1 = 55Ω.", ["R1 = 35 Ω", "R2 = 55 Ω"], "figure", False),
        ("A resistor has R2 = 55Ω.", ["R1 = 35 Ω", "R2 = 55 Ω"], "figure", True),
        ("The right hand side (a) is an atom.", ["(a)", "(b)"], "figure", False),
        ("Panel (a), at left, is an atom.", ["(a)", "(b)"], "figure", True),
    ],
)
def test_alt_sentence_is_kept_unless_the_graph_contradicts_it(
    sentence, texts, diagram_type, expected
):
    graphs = build_graph_table(*texts, diagram_type=diagram_type)
    captions = compose_figure_captions(alt=f"A drawing. {sentence}", graphs=graphs)
    assert captions["caption"].str.contains(sentence, regex=False).any() == expected


def test_only_confirmed_labels_are_quoted():
    graphs = build_graph_table("Crust", "Zorvite", "Exosshere", "200 Temperature", "10 V")
    caption = compose_figure_captions(alt="A zorvite.", graphs=graphs)["caption"].iloc[-1]
    assert set(caption.split('"')[1::2]) == {"Crust", "Zorvite", "10 V"}


def test_panel_is_not_described_as_an_outline():
    graphs = build_graph_table("(a)", "Crust", "(b)", groups=("(a)",))
    (sentences,) = compose_figure_captions(graphs=graphs)["sentences"]
    (sentence,) = (text for text in sentences if "(a)" in text)
    assert "include" in sentence
