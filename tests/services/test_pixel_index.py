"""A rendered image keeps its SHA-256 when another build of zlib encodes it."""

import io

import numpy as np
from PIL import Image

from scigram.images.decoding import encode_png
from scigram.services.image_store import ImageStore


def encode_with_other_zlib(image):
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=5)
    return buffer.getvalue()


def test_rendered_image_reuses_stored_image_with_same_pixels(tmp_path):
    store = ImageStore(data_root=tmp_path)
    image = Image.fromarray(np.random.default_rng(0).integers(0, 3, (200, 200, 3), np.uint8))
    assert encode_with_other_zlib(image) != encode_png(image)
    released_sha256 = store.put(encode_with_other_zlib(image))

    assert store.put_rendered(encode_png(image)) == released_sha256
    assert store.put_rendered(encode_png(image.rotate(90))) != released_sha256

    next(tmp_path.rglob(released_sha256)).unlink()
    assert store.open(store.put_rendered(encode_png(image))).tobytes() == image.tobytes()
