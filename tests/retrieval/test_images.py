import pickle
import random
from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from scigram.images.copies import find_copies
from scigram.images.duplicates import find_originals
from scigram.images.inspection import inspect_image
from scigram.images.neighbours import find_close_hashes, find_close_vectors, find_nearest_vectors
from scigram.services.cluster.shards import get_request_images
from scigram.services.image_store import Measurement
from scigram.storage.images import get_image_path


def draw_flow_chart(*labels):
    image = Image.new("RGB", (640, 480), "white")
    canvas = ImageDraw.Draw(image)
    for i, label in enumerate(labels):
        left, top = 30 + 140 * i, 30 + 110 * i
        canvas.rectangle((left, top, left + 160, top + 70), "lightblue", "black", 3)
        canvas.line((left + 150, top + 70, left + 150, top + 110), "black", 3)
        canvas.text((left + 80, top + 35), label, "black", anchor="mm", font_size=16)
    return image


def test_flow_charts_with_different_labels_are_not_duplicates(services, encode_image):
    frog, other = ("egg", "tadpole", "froglet", "frog"), ("egg", "tadpole", "froglet", "toad")
    small = draw_flow_chart(*other).resize((320, 240), Image.LANCZOS)
    files = [
        encode_image(draw_flow_chart(*frog)),
        encode_image(draw_flow_chart(*other)),
        encode_image(small, "JPEG"),
    ]
    hashes = np.array([inspect_image(data).phash for data in files], np.uint64)
    assert len(find_close_hashes(hashes, 8)) == 3
    sha256s = [services.store.put(data) for data in files]
    assert find_originals(sha256s, hashes, services.store, 8).tolist() == [0, 1, 1]


@pytest.mark.parametrize("max_bits", [0, 8, 14, 20])
def test_hash_search_matches_brute_force(max_bits):
    rng = np.random.default_rng(0)
    flips = np.packbits(rng.random((600, 64)) < rng.random((600, 1)) ** 2 / 4).view(np.uint64)
    hashes = rng.choice(rng.integers(2**64, size=20, dtype=np.uint64), 600) ^ flips
    expected = np.argwhere(np.tril(np.bitwise_count(hashes[:, None] ^ hashes) <= max_bits, -1))
    assert len(expected) > 100
    assert find_close_hashes(hashes, max_bits).tolist() == expected.tolist()


def test_vector_search_may_return_fewer_neighbours_than_requested():
    assert find_nearest_vectors(np.eye(3)[::-1], np.eye(3), 1).tolist() == [[2], [1], [0]]
    assert find_nearest_vectors(np.eye(3), np.eye(3)[:2], 5).shape == (3, 2)
    queries = np.array([[0.8, 0.6], [0.1, 0.9], [0.2, 0.2]])
    assert sorted(find_close_vectors(queries, np.eye(2), 3, min_score=0.5)) == [
        (0, 0),
        (0, 1),
        (1, 1),
    ]


def mask_regions(image):
    for left, top in ((40, 40), (250, 120), (120, 220)):
        ImageDraw.Draw(image).rectangle((left, top, left + 70, top + 22), "gold")
    return image


@pytest.mark.parametrize(
    "alter",
    [
        lambda image: image.resize((170, 128)),
        lambda image: image.resize((300, 300)),
        lambda image: ImageOps.expand(image, (90, 10, 20, 70), "black"),
        lambda image: image.crop((50, 40, 350, 260)),
        lambda image: mask_regions(image).crop((30, 20, 380, 280)).convert("L"),
    ],
    ids=["resized", "stretched", "padded", "cropped", "masked, cropped and grey"],
)
def test_altered_copy_matches_only_its_source(services, draw_image, encode_image, alter):
    references = [services.store.put(encode_image(draw_image(seed))) for seed in range(3)]
    copy, unrelated = (
        services.store.put(encode_image(alter(draw_image(seed)), "JPEG")) for seed in (1, 7)
    )
    pairs = find_copies([copy, unrelated], references, services.store, services)
    assert pairs[["sha256", "reference"]].to_numpy().tolist() == [[copy, references[1]]]


def invert_greys(image):
    """Return a dark-theme copy: black and white are swapped, and fill colours are unchanged."""
    pixels = np.array(image)
    is_grey = np.ptp(pixels, axis=2) < 24
    pixels[is_grey] = 255 - pixels[is_grey]
    return Image.fromarray(pixels)


@pytest.mark.parametrize(
    "alter",
    [
        ImageOps.invert,
        lambda image: ImageOps.expand(ImageOps.invert(image), (90, 10, 20, 70), "black"),
        ImageOps.mirror,
        lambda image: ImageOps.invert(image).rotate(90, expand=True),
    ],
    ids=["inverted", "inverted and padded", "mirrored", "inverted and rotated"],
)
def test_an_inverted_or_reoriented_copy_is_found_without_the_encoder(
    services, draw_image, encode_image, alter
):
    services.embed_images = lambda images: np.zeros((len(images), 2), np.float32)
    references = [services.store.put(encode_image(draw_image(seed))) for seed in range(6)]
    copy, unrelated = (
        services.store.put(encode_image(alter(draw_image(seed)), "JPEG")) for seed in (4, 7)
    )
    pairs = find_copies([copy, unrelated], references, services.store, services)
    assert pairs[["sha256", "reference"]].to_numpy().tolist() == [[copy, references[4]]]


@pytest.mark.parametrize(
    "alter",
    [invert_greys, lambda image: ImageOps.invert(image).crop((20, 20, 600, 420))],
    ids=["dark theme", "inverted and cropped"],
)
def test_a_light_on_dark_copy_is_found_in_either_direction(services, encode_image, alter):
    image = draw_flow_chart("egg", "tadpole", "froglet", "frog")
    images = [services.store.put(encode_image(variant)) for variant in (image, alter(image))]
    assert len(find_copies(images[:1], images[1:], services.store, services)) == 1
    assert len(find_copies(images[1:], images[:1], services.store, services)) == 1


def test_a_blank_or_tiny_test_image_matches_only_itself(services, draw_image, encode_image):
    images = [Image.new("RGB", (1, 1)), Image.new("RGB", (900, 3), "white"), draw_image(1)]
    sha256s = [services.store.put(encode_image(image)) for image in images]
    pairs = find_copies(sha256s, sha256s[:2], services.store, services)
    assert sorted(pairs["sha256"]) == sorted(sha256s[:2]) == sorted(pairs["reference"])


def draw_concept_map(seed, mask=False):
    """Return a concept map whose foreground is almost entirely text."""
    rng, image = random.Random(seed), Image.new("RGB", (500, 320), "white")
    canvas = ImageDraw.Draw(image)
    grid = product((55, 170, 290, 410), range(25, 300, 62))
    centres = [(x + rng.randrange(20), y + rng.randrange(20)) for x, y in grid]
    for centre in centres[1::2]:
        canvas.line([centre, rng.choice(centres)], "black")
    for x, y in centres:
        canvas.rectangle((x - 48, y - 17, x + 48, y + 17), "white" if mask else "lightblue")
        text = "A" if mask else "made of tiny\nmoving parts"
        canvas.text((x, y), text, "black", anchor="mm", font_size=14)
    return image


def test_masked_copy_of_text_heavy_image_matches_its_source(services, encode_image):
    images = draw_concept_map(1), draw_concept_map(1, mask=True), draw_concept_map(2, mask=True)
    source, copy, unrelated = (services.store.put(encode_image(image, "JPEG")) for image in images)
    pairs = find_copies([copy, unrelated], [source], services.store, services)
    assert pairs["sha256"].tolist() == [copy]


def draw_circuit(seed):
    """Return a loop of wire whose components depend on `seed`."""
    rng, image = random.Random(seed), Image.new("RGB", (400, 300), "white")
    canvas = ImageDraw.Draw(image)
    canvas.rectangle((20, 20, 380, 280), outline="black", width=3)
    canvas.line((200, 20, 200, 280), "black", 3)
    for left in (40, 220):
        x, y = left + rng.randrange(100), rng.randrange(50, 220)
        canvas.ellipse((x, y, x + 36, y + 36), outline="black", width=3)
    return image


def test_circuits_that_share_only_their_wires_do_not_match(services, encode_image):
    images = draw_circuit(1), draw_circuit(1).resize((240, 180)), draw_circuit(2)
    source, copy, other = (services.store.put(encode_image(image)) for image in images)
    assert find_copies([copy, other], [source], services.store, services)["sha256"].item() == copy


def test_repeated_near_duplicate_search_opens_no_image(services, draw_image, encode_image):
    sha256s = [
        services.store.put(encode_image(p))
        for p in (draw_image(1), draw_image(2), draw_image(1).resize((200, 150)))
    ]
    first = find_copies(sha256s[1:], sha256s[:1], services.store, services)
    services.store.release()
    for sha256 in sha256s:
        get_image_path(services.store.data_root, sha256).unlink()
    assert len(first) == 1
    assert find_copies(sha256s[1:], sha256s[:1], services.store, services).equals(first)


def test_padded_copy_is_found_with_zero_embeddings(services, draw_image, encode_image):
    services.embed_images = lambda images: np.zeros((len(images), 2), np.float32)
    references = [services.store.put(encode_image(draw_image(seed))) for seed in range(8)]
    copy = services.store.put(
        encode_image(ImageOps.expand(draw_image(5), (200, 10, 20, 150), "white"))
    )
    assert (
        find_copies([copy], references, services.store, services)["reference"].item()
        == references[5]
    )


def test_worker_and_driver_compute_same_similarity(services, draw_image, encode_image):
    pair = tuple(
        services.store.put(encode_image(p))
        for p in (draw_image(1), draw_image(1).crop((50, 40, 350, 260)))
    )
    (expected,), requests = services.store.agreements([pair]), {"key": Measurement(pair)}
    services.store.release()
    work, sent = pickle.loads(pickle.dumps((services.store._compare_pairs, requests)))
    assert get_request_images(sent["key"]) == pair
    assert [float(batch["key"]) for batch in work(sent)] == [expected]
