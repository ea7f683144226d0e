"""A request's text and images as a chat message."""

import base64
from collections.abc import Sequence
from pathlib import Path
from threading import Condition
from typing import Any

from cachetools import LRUCache, cached

from scigram.images.decoding import decode, encode_png, encode_portable_image, open_image_lazily
from scigram.storage.images import read_image
from scigram.text.control_tokens import escape_control_tokens

WORD_JOINER = "\u2060"


def build_user_message(prompt: str, image_urls: Sequence[str]) -> dict[str, Any]:
    """Return a user message with the images first, so that a server's prefix cache can hit."""
    text = escape_control_tokens(prompt, WORD_JOINER)
    if not image_urls:
        return {"role": "user", "content": text}
    images = [{"type": "image_url", "image_url": {"url": url}} for url in image_urls]
    return {"role": "user", "content": [*images, {"type": "text", "text": text}]}


@cached(LRUCache(maxsize=32), condition=Condition())
def encode_data_url(data_root: Path, sha256: str, longest_edge: int) -> str:
    """Return the image as a data URL. Concurrent calls for one image compute it once."""
    data = read_image(data_root, sha256)
    if max(open_image_lazily(data).size) > longest_edge:
        image = decode(data)
        image.thumbnail((longest_edge, longest_edge))
        data = encode_png(image)
    data, suffix = encode_portable_image(data)
    kind = "jpeg" if suffix == ".jpg" else "png"
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
