"""Tests of the real OCR models, which are bundled in their wheel."""

import pytest
from PIL import Image, ImageDraw, ImageFont

from scigram.core.errors import UserError
from scigram.images.decoding import encode_png
from scigram.protocols.models import TextBox
from scigram.services.image_store import ImageStore
from scigram.services.ocr import RapidOcr
from scigram.services.rotated_text import restore_rotated_lines


@pytest.fixture(scope="module")
def ocr(tmp_path_factory):
    return RapidOcr(data_root=tmp_path_factory.mktemp("ocr"))


def read_text_boxes(ocr, image):
    return ocr.read([ImageStore(data_root=ocr.data_root).put(encode_png(image))])[0]


@pytest.mark.parametrize(("size", "font_size"), [((200, 90), 14), ((3000, 300), 70)])
def test_boxes_are_in_original_image_coordinates(ocr, size, font_size):
    image, font = Image.new("RGB", size, "white"), ImageFont.load_default(font_size)
    draw, corner = ImageDraw.Draw(image), (size[0] // 2, size[1] // 2)
    draw.text(corner, "Nucleus", "black", font)
    (line,) = read_text_boxes(ocr, image)
    assert line.text == "Nucleus"
    expected = pytest.approx(draw.textbbox(corner, "Nucleus", font), abs=font_size / 2)
    assert (line.left, line.top, line.right, line.bottom) == expected


@pytest.mark.parametrize("size", [(1, 1), (5000, 2), (2, 5000)])
def test_blank_images_of_extreme_size_have_no_text(ocr, size):
    assert read_text_boxes(ocr, Image.new("RGB", size, "white")) == []


def build_failing_ocr(tmp_path, should_fail):
    """Return a service whose engine raises if `should_fail(image)`, and otherwise finds no text."""

    def run_engine(image):
        if should_fail(image):
            raise RuntimeError("the device is gone")

    service = RapidOcr(data_root=tmp_path)
    service.__dict__["engine"] = run_engine
    return service


def test_engine_failure_on_one_image_returns_no_text(tmp_path, caplog):
    service = build_failing_ocr(tmp_path, lambda image: image.getpixel((0, 0)) == (255, 0, 0))
    assert read_text_boxes(service, Image.new("RGB", (60, 60), "red")) == []
    assert "the device is gone" in caplog.text


def test_broken_engine_raises_and_failure_is_not_journalled(tmp_path):
    assert (
        read_text_boxes(build_failing_ocr(tmp_path, lambda _: False), Image.new("RGB", (60, 60)))
        == []
    )
    for _ in range(2):
        with pytest.raises(UserError, match="OCR does not work: RuntimeError: the device is gone"):
            read_text_boxes(build_failing_ocr(tmp_path, lambda _: True), Image.new("RGB", (70, 70)))


@pytest.mark.parametrize("angle", [90, 270])
def test_vertical_text_is_read_in_either_direction(ocr, angle):
    font, title = ImageFont.load_default(24), Image.new("RGB", (240, 40), "white")
    ImageDraw.Draw(title).text((120, 20), "Current (amperes)", "black", font, "mm")
    image = Image.new("RGB", (200, 500), "white")
    image.paste(title.rotate(angle, expand=True), (20, 60))
    for index, tick in enumerate(["30", "20", "10"]):
        ImageDraw.Draw(image).text((100, 60 + 120 * index), tick, "black", font)
    lines = {line.text: line for line in read_text_boxes(ocr, image)}
    assert sorted(lines) == ["10", "20", "30", "Current (amperes)"]
    line = lines["Current (amperes)"]
    assert (line.left, line.top, line.right, line.bottom) == pytest.approx(
        (28, 85, 52, 275), abs=15
    )


def test_fragment_of_a_rotated_title_is_omitted():
    title = TextBox("Concentration", 0.99, 138, 0, 311, 22)
    assert restore_rotated_lines([title], 355) == [TextBox(title.text, 0.99, 0, 44, 22, 217)]
    assert restore_rotated_lines([TextBox("CO{2", 0.8, 102, 0, 147, 24), title], 355) == []
