"""Images as data URLs, for embedding in an HTML page."""

import base64
import io
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

from PIL import Image

from scigram.core.progress import create_progress_bar
from scigram.protocols.models import ImageStore


def build_data_urls(
    images: Iterable[str], store: ImageStore, longest_side: int, quality: int
) -> dict[str, str]:
    """Return a WebP data URL for each of `images`, by SHA-256."""

    def build_data_url(sha256: str) -> str:
        image, file = store.open(sha256), io.BytesIO()
        image.thumbnail((longest_side, longest_side), Image.Resampling.HAMMING)
        image.save(file, "WEBP", quality=quality, method=1)  # a third of the default's time
        return f"data:image/webp;base64,{base64.b64encode(file.getvalue()).decode()}"

    digests = list(dict.fromkeys(images))
    with ThreadPoolExecutor(4) as pool:
        urls = create_progress_bar(
            "Drawing the page", "images", pool.map(build_data_url, digests), total=len(digests)
        )
        return dict(zip(digests, urls, strict=True))
