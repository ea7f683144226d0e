"""Resolve an image's URL, and distinguish figures from a site's boilerplate images."""

import hashlib
import os
import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote
from urllib.request import url2pathname, urlopen

from lxml.etree import _Element

from scigram.readers.blocks import Block, Figure, Label, Paragraph
from scigram.readers.files import find_file
from scigram.readers.prose import CAPTION, SENTENCE_END

MIN_SIDE = 50  # pixels or points

_BOILERPLATE_NAME = re.compile(
    r"(?<![a-z])(logo|(fav)?icon|avatar|badge|emoji|spacer|qr code)s?(?![a-z])"
)


def build_figure(url: str, page: Path, caption: str = "", alt: str = "") -> Figure:
    """Return the figure that `page` references by `url`. Remote URLs are never fetched."""
    url = url.strip()
    if url.startswith("data:"):
        name = hashlib.sha256(url.encode()).hexdigest()[:12]
        return Figure(f"{page.absolute()}#image-{name}", caption, alt, _decode_data_uri(url))
    if re.match(r"(https?:|ftp:)?//", url, re.I):
        return Figure(re.sub("^//", "https://", url), caption, alt)
    return Figure(_resolve_local_path(url, page), caption, alt)


def attach_adjacent_captions(blocks: list[Block]) -> list[Block]:
    """Return `blocks` with a line such as "Figure 2: A leaf" attached to the image before it."""
    result: list[Block] = []
    for block in blocks:
        previous = result[-1] if result else None
        text = block.text if isinstance(block, Paragraph | Label) else ""
        if isinstance(previous, Figure) and not previous.caption and CAPTION.match(text):
            result[-1] = replace(previous, caption=text)
        else:
            result.append(block)
    return result


def attach_cell_caption(cell: list[Block]) -> list[Block]:
    """Return a table cell's blocks, with its text as the caption of its only figure."""
    figures = [block for block in cell if isinstance(block, Figure)]
    if len(figures) != 1 or figures[0].caption:
        return cell
    texts = [block.text for block in cell if isinstance(block, Paragraph | Label)]
    caption = " ".join(text if SENTENCE_END.search(text) else f"{text}." for text in texts)
    return [
        replace(block, caption=caption) if isinstance(block, Figure) else block for block in cell
    ]


def is_boilerplate_image(image: _Element, url: str) -> bool:
    sides = (image.get(side, "").removesuffix("px") for side in ("width", "height"))
    if any(side.isdecimal() and int(side) < MIN_SIDE for side in sides):
        return True
    alt = image.get("alt", "")
    # A long alt text may mention a logo that is only part of the image.
    descriptors = [image.get("class", ""), alt if len(alt.split()) <= 6 else ""]
    descriptors += [] if url.startswith("data:") else url.split("/")[-2:]
    return bool(_BOILERPLATE_NAME.search(" ".join(descriptors).lower()))


def _decode_data_uri(data_uri: str) -> bytes | None:
    try:
        with urlopen(data_uri) as response:
            return bytes(response.read())
    except ValueError:  # a corrupt image keeps its row, like a missing file
        return None


def _resolve_local_path(url: str, page: Path) -> str:
    if url.startswith("file://"):
        return url2pathname(url.removeprefix("file://"))
    reference = unquote(re.split("[?#]", url)[0]).replace("\\", "/")
    directory = page.absolute().parent
    roots = (
        [directory, *directory.parents] if reference.startswith("/") else []
    )  # possible site roots
    return (
        find_file(reference, [directory])
        or find_file(url, [directory])
        or find_file(reference.lstrip("/"), roots)
        or os.path.normpath(directory / reference)
    )
