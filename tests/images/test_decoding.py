import base64
import io
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

from scigram.images import svg
from scigram.images.decoding import DECODING_ERRORS, decode, encode_png, encode_portable_image
from scigram.images.inspection import inspect_image

EDGE_CASE_DIRECTORY = Path(__file__).parents[3] / "shared" / "data" / "awkward_images"
needs_edge_cases = pytest.mark.skipif(
    not EDGE_CASE_DIRECTORY.is_dir(), reason="needs ../shared/data"
)
WHITE, RED = (255, 255, 255), (255, 0, 0)


def encode_image(image, format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def build_svg(body, size='viewBox="0 0 200 100"'):
    namespaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink"'
    return f"<svg {namespaces} {size}>{body}</svg>".encode()


def get_colours(image):
    return {colour for _, colour in image.getcolors(2**24)}


def compute_mean_difference(first, second):
    pixels = [
        np.asarray(decode((EDGE_CASE_DIRECTORY / name).read_bytes()), float)
        for name in (first, second)
    ]
    return np.abs(pixels[0] - pixels[1]).mean()


@needs_edge_cases
def test_edge_case_images_decode_and_export():
    files = sorted(EDGE_CASE_DIRECTORY.rglob("*.*"))
    assert len(files) == 29
    for file in files:
        decoded = decode(file.read_bytes())
        assert decoded.mode == "RGB"
        exported = Image.open(io.BytesIO(encode_portable_image(file.read_bytes())[0])).convert(
            "RGB"
        )
        assert np.abs(np.asarray(exported, float) - np.asarray(decoded)).mean() < 8, file


@needs_edge_cases
@pytest.mark.parametrize(
    ("first", "second"),
    [
        *((f"exif-orientation/Portrait_{n}.jpg", "exif-orientation/Portrait_1.jpg") for n in "356"),
        ("pillow/hopper_orientation_6.webp", "pillow/hopper.bmp"),
        ("pillow/hopper.avif", "pillow/hopper.bmp"),
        ("pillow/transparent.gif", "pillow/transparent.webp"),
        ("pillow/iss634.gif", "pillow/iss634.webp"),
        ("pngsuite/tbbn3p08.png", "pngsuite/tbrn2c08.png"),
    ],
)
def test_two_encodings_decode_to_similar_pixels(first, second):
    assert compute_mean_difference(first, second) < 8


@pytest.mark.parametrize("mode", ["RGBA", "LA"])
def test_transparency_is_composited_on_white(mode):
    assert get_colours(decode(encode_image(Image.new(mode, (4, 4), 0)))) == {WHITE}


@pytest.mark.parametrize("is_exif_trailing", [False, True])
def test_png_exif_rotation_applies_before_or_after_pixel_data(is_exif_trailing):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    image = Image.effect_mandelbrot((80, 60), (-2, -1, 1, 1), 20)
    plain = encode_image(image)
    assert encode_portable_image(plain) == (plain, ".png")
    data = encode_image(image, exif=exif)
    if is_exif_trailing:
        data = plain[:-12] + data[data.index(b"eXIf") - 4 : data.index(b"IDAT") - 4] + plain[-12:]
    assert (
        Image.open(io.BytesIO(encode_portable_image(data)[0])).size
        == inspect_image(data)[:2]
        == (60, 80)
    )


def test_16_bit_greyscale_is_scaled_to_8_bits():
    grey = Image.fromarray(np.array([[0, 0x8080, 0xFFFF, 7]], np.uint16))
    assert np.asarray(decode(encode_image(grey, transparency=7)))[0, :, 0].tolist() == [
        0,
        128,
        255,
        255,
    ]


def test_icc_profile_is_applied_unless_invalid():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "BGR ".encode("utf-16-be"))
    red = Image.new("RGB", (4, 4), RED)
    assert get_colours(decode(encode_image(red, icc_profile=swapped))) == {(0, 0, 255)}
    assert get_colours(decode(encode_image(red, icc_profile=b"broken"))) == {RED}


def test_svg_text_renders_with_fallback_font():
    image = decode(build_svg('<text x="10" y="60" font-size="40" font-family="Nope">Cell</text>'))
    assert image.size == (1024, 512)
    assert {(0, 0, 0), WHITE} <= get_colours(image)


@pytest.mark.parametrize(
    "text",
    [
        '<svg width="8cm" height="4cm"><rect width="100%" height="100%" fill="red"/></svg>',
        '\n<?xml version="1.0"?><!-- <b> --><!DOCTYPE svg [<!ENTITY ns "http://www.w3.org/2000/svg">]>'
        '<svg xmlns="&ns;" viewBox="0 0 2 1"><defs><rect id="r" width="2" height="1" fill="red"/>'
        '</defs><use href="#r"/></svg>',
    ],
)
def test_svg_with_physical_units_or_internal_entities_renders(text):
    assert decode(text.encode()).getpixel((500, 250)) == RED
    assert encode_portable_image(text.encode())[0].startswith(b"\x89PNG")


def test_svg_renders_embedded_images_but_not_linked_files(tmp_path):
    file = tmp_path / "red.png"
    file.write_bytes(encode_png(Image.new("RGB", (20, 10), RED)))

    def build_image_element(href, name="href"):
        return f'<image width="200" height="100" {name}="{href}"/>'

    def build_inline_image(kind, data):
        return build_image_element(f"data:image/{kind};base64,{base64.b64encode(data).decode()}")

    assert RED in get_colours(decode(build_svg(build_inline_image("png", file.read_bytes()))))
    links = (
        build_image_element(file)
        + build_image_element(file, "x:href")
        + build_inline_image("svg+xml", build_svg(build_image_element(file)))
    )
    links += f'<filter id="f"><feImage href="{file}"/></filter>'
    links += '<rect width="200" height="100" fill="white" opacity=".5" filter="url(#f)"/>'
    assert get_colours(decode(build_svg(links))) == {WHITE}


def test_svg_external_entity_raises_decoding_error(tmp_path):
    (tmp_path / "note.txt").write_text("private")
    doctype = f'<!DOCTYPE svg [<!ENTITY e SYSTEM "{(tmp_path / "note.txt").as_uri()}">]>'
    with pytest.raises(DECODING_ERRORS):
        decode(doctype.encode() + build_svg('<text y="50">&e;</text>'))


def test_svg_render_timeout_raises_decoding_error(monkeypatch):
    monkeypatch.setattr(svg, "TIMEOUT_SECONDS", 0)
    with pytest.raises(DECODING_ERRORS):
        decode(build_svg(""))
