import random

import numpy as np
import pytest
from PIL import Image, ImageDraw

from scigram.images.duplicates import MAX_COMPARISONS, find_originals
from scigram.images.inspection import inspect_image
from scigram.services.image_store import ImageStore


def draw_bars(left_colour, right_colour):
    image = Image.new("RGB", (300, 200), "white")
    canvas = ImageDraw.Draw(image)
    canvas.rectangle((40, 30, 120, 170), left_colour, "black", 2)
    canvas.rectangle((170, 60, 250, 170), right_colour, "black", 2)
    return image


def draw_lines(rising_colour, falling_colour):
    image = Image.new("RGB", (300, 200), "white")
    canvas = ImageDraw.Draw(image)
    canvas.line((20, 180, 280, 30), rising_colour, 1)
    canvas.line((20, 40, 280, 150), falling_colour, 1)
    return image


def draw_flow_chart(seed):
    image = Image.new("RGB", (320, 240), "white")
    canvas = ImageDraw.Draw(image)
    for top in (20, 90, 160):
        canvas.rectangle((60, top, 240, top + 50), "lightblue", "black", 2)
    canvas.text(
        (80, 105), "".join(random.Random(seed).choices("abcdefgh", k=8)), "black", font_size=18
    )
    return image


def find_original_indexes(files, store):
    hashes = np.array([inspect_image(data).phash for data in files], np.uint64)
    return find_originals([store.put(data) for data in files], hashes, store, 64).tolist()


@pytest.mark.parametrize(
    ("draw_chart", "colours"),
    [
        (draw_bars, ("#f00", "#008200")),
        (draw_bars, ("#fee", "#e8f6ff")),
        (draw_bars, ("#646464", "#5a5a5a")),
        (draw_lines, ("#d62728", "#1f77b4")),
    ],
    ids=["equal luma", "pale fills", "close greys", "thin lines"],
)
def test_swapped_colours_are_not_a_duplicate_but_a_jpeg_copy_is(
    services, encode_image, draw_chart, colours
):
    image, swapped = draw_chart(*colours), draw_chart(*reversed(colours))
    files = [
        encode_image(image),
        encode_image(swapped),
        encode_image(swapped.resize((210, 140)), "JPEG"),
    ]
    assert find_original_indexes(files, services.store) == [0, 1, 1]


def test_images_with_one_layout_are_decoded_a_linear_number_of_times(
    services, encode_image, monkeypatch
):
    chart_count = 60
    files = [encode_image(draw_flow_chart(seed)) for seed in range(chart_count)]
    source_indexes = [0, 17, 59]
    files += [
        encode_image(draw_flow_chart(seed).resize((200, 150)), "JPEG") for seed in source_indexes
    ]
    opened_images = []
    open_image = ImageStore.open

    def record_open(store, sha256):
        opened_images.append(sha256)
        return open_image(store, sha256)

    monkeypatch.setattr(ImageStore, "open", record_open)
    assert find_original_indexes(files, services.store) == [*range(chart_count), *source_indexes]
    assert len(opened_images) <= (2 + MAX_COMPARISONS) * len(files)


@pytest.mark.parametrize("hashes", [[], [0], [0, 2**64 - 1]])
def test_an_image_without_a_close_hash_is_not_decoded(services, hashes):
    missing_images = ["0" * 64] * len(hashes)
    originals = find_originals(missing_images, np.array(hashes, np.uint64), services.store, 8)
    assert originals.tolist() == list(range(len(hashes)))
