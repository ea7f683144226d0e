import io

import pytest
from pdf_files import ENCRYPTION_TRAILER, build_pdf, draw_text
from PIL import Image

from scigram.core.errors import UserError
from scigram.readers.curriculum import read_curriculum


def draw_header_and_footer(page_number):
    return draw_text(50, 770, "A Book of Leaves", size=8) + draw_text(300, 30, str(page_number))


BOOK = build_pdf(
    draw_header_and_footer(1)
    + draw_text(50, 690, "Leaves", size=20)
    # The right column comes first in the file.
    + draw_text(
        320, 650, "need, and they keep some of it as starch. The", "rest of it goes down to the"
    )
    + draw_text(
        50, 650, "Green leaves make their food by photo-", "synthesis. It gives the sugar they"
    ),
    draw_header_and_footer(2)
    + draw_text(50, 690, "roots, where it is stored.")
    + draw_text(50, 650, "Veins", size=14)
    + "BT /Plain 10 Tf 50 620 Td (Water rises in the ) Tj /Bold 10 Tf (xylem) Tj "
    + "/Plain 10 Tf ( of each vein.) Tj ET\n0 1 0 rg 50 480 200 100 re f 0 g\n"
    + draw_text(60, 490, "vein")
    + draw_text(50, 460, "Figure 1. A leaf.", size=8),
)


def test_columns_and_pages_are_merged_without_running_headers(read_book):
    book = read_book("leaves.pdf", BOOK)
    assert book.topics[["lesson", "title", "text"]].values.tolist() == [
        [
            "Leaves",
            "Leaves",
            "Green leaves make their food by photosynthesis. It gives the sugar they need, and "
            "they keep some of it as starch. The rest of it goes down to the roots, where it is "
            "stored.",
        ],
        ["Leaves", "Veins", "Water rises in the xylem of each vein."],
    ]
    assert book.key_terms.values.tolist() == [[1, "xylem", "marked"]]


def test_figure_is_cropped_and_has_its_caption(read_book, tmp_path):
    (figure,) = read_book("leaves.pdf", BOOK).figures.itertuples()
    assert figure[1:4] == (1, f"{tmp_path}/leaves.pdf#page-2-figure-1", "Figure 1. A leaf.")
    image = Image.open(io.BytesIO(figure.data))
    assert image.size == (500, 250)
    assert image.getpixel((250, 100)) == pytest.approx((0, 255, 0), abs=3)


def test_bookmarks_identify_headings_in_the_body_font(read_book):
    page = draw_text(50, 690, "Roots") + draw_text(50, 660, "They hold the plant in the soil.")
    outline = "/Outlines<</First<</Title(Roots)/Dest[10 0 R/Fit]>>>>"
    topics = read_book("a.pdf", build_pdf(page, catalog=outline)).topics
    assert topics[["title", "text"]].values.tolist() == [
        ["Roots", "They hold the plant in the soil."]
    ]


def test_scanned_pdf_raises_user_error(tmp_path):
    Image.new("RGB", (60, 80), "white").save(tmp_path / "scan.pdf")
    with pytest.raises(UserError, match=r"scan\.pdf: has no text, so it is probably scanned"):
        read_curriculum(tmp_path / "scan.pdf")


def test_encrypted_pdf_raises_user_error(read_book):
    with pytest.raises(UserError, match=r"a\.pdf: is encrypted"):
        read_book(
            "a.pdf",
            build_pdf(draw_text(50, 690, "Words behind a password."), trailer=ENCRYPTION_TRAILER),
        )


def test_corrupt_stream_or_garbled_text_raises_user_error(read_book):
    corrupt = BOOK.replace("<</Length", "<</Filter/FlateDecode/Length", 1)
    with pytest.raises(UserError, match=r"a\.pdf: is damaged: a compressed stream is corrupt"):
        read_book("a.pdf", corrupt)
    with pytest.raises(UserError, match="without a Unicode mapping"):
        read_book("a.pdf", build_pdf(draw_text(50, 690, "!#$ *+& #!& $$* +!#")))


def test_underscore_blanks_are_not_detected_as_garbled_text(read_book):
    page = draw_text(50, 690, "Roots hold the plant in the soil.") + draw_text(
        50, 600, *["_" * 80] * 5
    )
    assert read_book("a.pdf", build_pdf(page)).topics.text.tolist() == [
        "Roots hold the plant in the soil."
    ]
