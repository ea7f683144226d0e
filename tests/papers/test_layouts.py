import io

import pytest
from pdf_files import build_pdf, draw_text
from PIL import Image

from scigram.readers.papers.labels import parse_caption_label
from scigram.readers.papers.pdf import read_pdf

LINE = "the seeds in each dish were counted on every day and"
GREEN, BLUE = "0 1 0", "0 0 1"


def draw_paragraph(x, y, first_word="Then", line_count=5):
    return draw_text(x, y, f"{first_word} {LINE[4:]}", *[LINE] * (line_count - 2), "so it ended.")


def draw_heading(x, y, title):
    return draw_text(x, y, title, size=12, font="Bold")


def draw_caption(x, y, *lines):
    return draw_text(x, y, *lines, size=8)


def draw_rectangle(colour, x, y, width=200, height=100):
    return f"{colour} rg {x} {y} {width} {height} re f 0 g\n"


def draw_table(x, y, *rows):
    cells = (
        draw_text(x + 5 + 70 * column, y - 12 - 14 * index, cell, size=8)
        for index, row in enumerate(rows)
        for column, cell in enumerate(row.split())
    )
    rules = (
        draw_rectangle("0 0 0", x, height, height=0.8) for height in (y, y - 5 - 14 * len(rows))
    )
    return "".join([*rules, *cells])


FIRST_PAGE = draw_text(50, 740, "Seeds in Salt Water", size=20) + draw_heading(
    50, 700, "1 Introduction"
)
FIRST_PAGE += draw_paragraph(50, 680, "First", 12)


@pytest.fixture
def read_elements(tmp_path):
    def read_elements(*pages):
        (tmp_path / "a.pdf").write_text(build_pdf(*pages), encoding="cp1252")
        return read_pdf(tmp_path / "a.pdf", max_pages=10).elements

    return read_elements


def index_visuals(elements):
    return {(element.kind, element.number): element for element in elements if element.image}


def assert_crop_is_rectangle(element, colour, width=200, height=100):
    """Assert that the crop is exactly the rectangle: 2.5 pixels per point, plus a border of 8."""
    image = Image.open(io.BytesIO(element.image))
    assert image.size == pytest.approx((2.5 * width + 16, 2.5 * height + 16), abs=4)
    center_pixel = image.getpixel((image.width // 2, image.height // 2))
    assert center_pixel == pytest.approx([255 * int(part) for part in colour.split()], abs=4)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Figure 3: Roots.", ("figure", "3")),
        ("Fig. 1 | Roots.", ("figure", "1")),
        ("FIGURE 2.1 Roots", ("figure", "2.1")),
        ("TABLE II", ("table", "II")),
        ("Figure S1. Roots.", ("figure", "S1")),
        ("Table A.2 – Roots", ("table", "A.2")),
        ("Fig. 4 pH of the soil", ("figure", "4")),
        ("Supplementary Table 2. Roots", ("table", "Supplementary 2")),
        ("Scheme 1. Synthesis", ("figure", "Scheme 1")),
        ("Table 1 shows the counts.", None),
        ("Figure 2), as we said.", None),
        ("Table 2.5 is next", None),
        ("Tables and figures", None),
    ],
)
def test_caption_label_is_parsed_into_kind_and_number(line, expected):
    label = parse_caption_label(line)
    assert (label and label[:2]) == expected


def test_paragraph_is_merged_across_columns_figures_and_pages(read_elements):
    header = draw_caption(50, 775, "Journal of Seeds, volume two")
    elements = read_elements(
        header + FIRST_PAGE + draw_text(50, 400, "Second we saw that green leaves live by photo-")
        + draw_rectangle(GREEN, 320, 580) + draw_caption(320, 565, "Figure 1. A leaf.")
        + draw_text(320, 530, f"synthesis, and that {LINE[:30]}") + draw_text(300, 30, "1"),
        header + draw_text(50, 700, "that was all.") + draw_heading(50, 660, "References")
        + draw_paragraph(50, 640, "Writer") + draw_heading(50, 540, "A Appendix")
        + draw_paragraph(50, 520, "Last") + draw_text(300, 30, "2"),
    )  # fmt: skip
    assert [(e.section, e.kind, e.text.split()[0]) for e in elements] == [
        ("1 Introduction", "text", "First"),
        ("1 Introduction", "text", "Second"),
        ("1 Introduction", "figure", "Figure"),
        ("A Appendix", "text", "Last"),
    ]
    assert elements[1].text.endswith(
        f"by photosynthesis, and that {LINE[:30].strip()} that was all."
    )
    assert_crop_is_rectangle(elements[2], GREEN)


@pytest.mark.parametrize("position", [(50, 385), (50, 510), (265, 490), (265, 402)], ids=str)
def test_figure_is_found_for_a_caption_on_any_side(read_elements, position):
    page = (
        FIRST_PAGE
        + draw_rectangle(GREEN, 50, 400)
        + draw_caption(*position, "Fig. 1 | A leaf.")
        + draw_paragraph(50, 340)
    )
    figure = index_visuals(read_elements(page))["figure", "1"]
    assert figure.text == "Fig. 1 | A leaf."
    assert_crop_is_rectangle(figure, GREEN)


def test_adjacent_figures_are_separated_and_panels_are_merged(read_elements):
    by_label = index_visuals(
        read_elements(
            FIRST_PAGE + draw_rectangle(GREEN, 50, 400) + draw_rectangle(BLUE, 270, 400)
            + draw_caption(50, 385, "Figure 1. Left.") + draw_caption(270, 385, "Figure 2. Right.")
            + "".join(draw_rectangle(BLUE, x, 200, width=120) for x in (50, 200, 350))
            + draw_caption(50, 185, "Figure 3. Three panels.")
        )
    )  # fmt: skip
    assert_crop_is_rectangle(by_label["figure", "1"], GREEN)
    assert_crop_is_rectangle(by_label["figure", "2"], BLUE)
    assert_crop_is_rectangle(by_label["figure", "3"], BLUE, width=420)


def test_table_and_figure_between_their_captions_are_separated(read_elements):
    by_label = index_visuals(
        read_elements(
            FIRST_PAGE + draw_caption(130, 510, "TABLE II")
            + draw_caption(110, 500, "COUNTS BY DISH")
            + draw_table(50, 490, "Dish Seeds Share", "A 25 0.96")
            + draw_rectangle(GREEN, 50, 330) + draw_caption(50, 315, "Fig. 1. A leaf.")
        )
    )  # fmt: skip
    assert by_label["table", "II"].text == "TABLE II COUNTS BY DISH"
    assert by_label["table", "II"].content == "Dish | Seeds | Share\nA | 25 | 0.96"
    assert_crop_is_rectangle(by_label["figure", "1"], GREEN)


def test_figure_mention_at_line_start_is_not_a_caption(read_elements):
    page = (
        FIRST_PAGE
        + draw_text(50, 500, f"The {LINE[4:]} in", "Figure 1. They grew.")
        + draw_rectangle(GREEN, 50, 370)
    )
    elements = read_elements(page)
    assert not index_visuals(elements)
    assert elements[-1].text.endswith("in Figure 1. They grew.")


def test_sideways_page_is_rotated_upright(read_elements):
    upright = draw_caption(100, 500, "Table S1. Counts.") + draw_table(
        100, 490, "Dish Seeds", "A 25"
    )
    sideways = index_visuals(read_elements(FIRST_PAGE, f"0 1 -1 0 600 0 cm {upright}"))[
        "table", "S1"
    ]
    assert sideways.content == "Dish | Seeds\nA | 25"
    width, height = Image.open(io.BytesIO(sideways.image)).size
    assert width > 2 * height


@pytest.mark.parametrize(
    "continuation", ["", draw_caption(50, 710, "Table 1 (continued)")], ids=bool
)
def test_table_spanning_two_pages_is_merged(read_elements, continuation):
    elements = read_elements(
        FIRST_PAGE
        + draw_caption(50, 160, "Table 1. Counts.")
        + draw_table(50, 150, "Dish Seeds", "A 25"),
        continuation + draw_table(50, 700, "B 24", "C 23") + draw_paragraph(50, 600),
    )
    assert [element.kind for element in elements] == ["text", "table", "text"]
    assert elements[1].content == "Dish | Seeds\nA | 25\nB | 24\nC | 23"


def test_figure_is_found_on_the_page_before_its_caption(read_elements):
    elements = read_elements(
        FIRST_PAGE,
        draw_rectangle(BLUE, 50, 100, 400, 600),
        draw_caption(50, 700, "Figure 1. Large."),
    )
    assert_crop_is_rectangle(index_visuals(elements)["figure", "1"], BLUE, 400, 600)


def test_margin_line_numbers_are_removed(read_elements):
    numbers = "".join(draw_text(25, 680 - 12 * index, str(index + 1)) for index in range(12))
    assert read_elements(FIRST_PAGE + numbers) == read_elements(FIRST_PAGE)


def test_superscripts_are_marked_and_accents_are_combined(read_elements):
    line = "BT /Plain 10 Tf 50 500 Td (We used 10) Tj /Plain 7 Tf 4 Ts (3) Tj /Plain 10 Tf 0 Ts "
    line += "[( seeds from Zu) 450 (\\310) -110 (rich.)] TJ ET"
    assert read_elements(FIRST_PAGE + line)[-1].text == "We used 10^3 seeds from Zürich."
