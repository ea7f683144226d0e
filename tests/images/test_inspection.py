import io
import random
from pathlib import Path

import imagehash
import numpy as np
import pytest
from PIL import Image, ImageDraw

from scigram.images.decoding import decode, normalize_image, open_image_lazily
from scigram.images.inspection import inspect_image

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared" / "data"
SAMPLE = sorted((ROOT / "data/01_raw/sample/images").iterdir())
CELL = decode(SAMPLE[0].read_bytes()).resize((400, 300))


def encode_image(image, format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def compute_distances_to_imagehash(files):
    distances = []
    for data in map(Path.read_bytes, files):
        inspection = inspect_image(data)
        if not inspection.rejected:
            image = open_image_lazily(data)
            image.info.pop("icc_profile", None)  # as imagehash ignores it
            normalized = normalize_image(image)
            assert (inspection.width, inspection.height) == normalized.size
            distances.append(
                (inspection.phash ^ int(str(imagehash.phash(normalized)), 16)).bit_count()
            )
    return distances


def test_phash_matches_imagehash():
    distances = compute_distances_to_imagehash(SAMPLE)
    assert len(distances) == len(SAMPLE) and max(distances) <= 2


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs ../shared/data")
def test_phash_matches_imagehash_on_real_images():
    figures = sorted(f for f in (SHARED / "textbooks").rglob("*") if f.suffix in (".jpg", ".png"))
    assert (
        max(
            compute_distances_to_imagehash(
                [*figures[::4], *(SHARED / "awkward_images").rglob("*.*")]
            )
        )
        <= 2
    )


@pytest.mark.parametrize("format", ["JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF", "AVIF"])
def test_truncated_file_is_rejected(format):
    data = encode_image(CELL, format)
    assert inspect_image(data).rejected is None
    assert inspect_image(data[: len(data) * 9 // 10]).rejected in ("damaged", "not_an_image")


@pytest.mark.parametrize("mode", ["RGB", "CMYK"])
def test_truncated_jpeg_with_end_marker_is_rejected(mode):
    data = encode_image(CELL.convert(mode), "JPEG")
    assert inspect_image(data).rejected is None
    assert inspect_image(data[: len(data) // 2] + b"\xff\xd9").rejected == "damaged"


def test_jpeg_with_extraneous_bytes_is_accepted():
    data = encode_image(CELL, "JPEG").replace(b"\xff\xda", b"stray\xff\xda", 1)
    assert inspect_image(data).rejected is None


NOISE = np.random.default_rng(0).integers(248, 256, (300, 300), np.uint8)
INVALID_IMAGES = [
    ("not_an_image", b""),
    ("not_an_image", b'{"error": "not found"}'),
    ("not_an_image", encode_image(CELL, "EPS")),
    ("html_page", b"\n<!doctype HTML><body><svg viewBox='0 0 9 9'/>Not found"),
    ("damaged", b"<svg xmlns='http://www.w3.org/2000/svg'><rect"),
    ("blank", encode_image(Image.new("RGB", (300, 300), "navy"), "JPEG")),
    ("blank", encode_image(Image.fromarray(NOISE))),
    ("blank", encode_image(Image.merge("RGBA", [*CELL.split(), Image.new("L", CELL.size)]))),
    ("too_small", encode_image(CELL.resize((40, 30)))),
    ("too_small", b"<svg width='24' height='24'><circle r='9'/></svg>"),
    ("too_thin", encode_image(CELL.resize((900, 60)))),
    ("too_many_pixels", encode_image(Image.new("1", (8000, 8000)))),
]


@pytest.mark.parametrize(
    ("reason", "data"), INVALID_IMAGES, ids=[reason for reason, _ in INVALID_IMAGES]
)
def test_invalid_image_gets_expected_rejection_reason(reason, data):
    assert inspect_image(data).rejected == reason


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
@pytest.mark.parametrize(("background", "foreground"), [("white", "#ccc"), ("#008200", "#f00")])
def test_image_with_one_thin_line_is_not_blank(format, background, foreground):
    image = Image.new("RGB", (1600, 1200), background)
    ImageDraw.Draw(image).line((200, 300, 500, 400), foreground)
    assert inspect_image(encode_image(image, format, quality=90)).rejected is None


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("format", ["JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF"])
def test_accepted_corrupted_image_is_decodable(format):
    rng, original = random.Random(0), encode_image(CELL.resize((80, 60)), format)
    for _ in range(100):
        data = bytearray(original)
        data[rng.randrange(300)] = rng.randrange(256)
        inspection = inspect_image(bytes(data))
        if not inspection.rejected:
            assert decode(bytes(data)).size == (inspection.width, inspection.height)
