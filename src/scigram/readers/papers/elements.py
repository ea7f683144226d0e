"""The output types of the PDF reader and the MinerU reader."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal, NamedTuple

from scigram.readers.prose import expand_ligatures

ElementKind = Literal["heading", "text", "figure", "table"]

_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\u200b-\u200d\ue000-\uf8ff\ufeff\ufffd]")


@dataclass(frozen=True)
class Element:
    kind: ElementKind
    page: int  # 1-based
    text: str  # a heading, a paragraph or a caption
    number: str | None = None
    content: str | None = None
    image: bytes | None = None
    section: str = ""


class Paper(NamedTuple):
    title: str
    pages: int
    elements: list[Element]


def normalize_text(text: str) -> str:
    """Return `text` as one line, with ligatures expanded and unprintable characters removed."""
    text = expand_ligatures(text).replace("+−", "±")  # some journals print one sign over the other
    return " ".join(unicodedata.normalize("NFC", _UNPRINTABLE.sub("", text)).split())
