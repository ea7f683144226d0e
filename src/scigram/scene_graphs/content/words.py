"""The word lists of practice diagrams, and the words that are reserved for held-out diagrams."""

import zlib
from functools import cache
from random import Random
from typing import Any

from scigram.text.language_data import read_language_data
from scigram.text.stems import extract_content_stems

RESERVED_PERCENT = 15


@cache
def load_words() -> dict[str, Any]:
    """Return the word lists of `en.yml`."""
    return read_language_data(__package__)


def is_reserved(stem: str) -> bool:
    """Return True if a stable hash reserves `stem` for held-out diagrams."""
    return zlib.crc32(stem.encode()) % 100 < RESERVED_PERCENT


def has_reserved_word(text: str) -> bool:
    """Return True if any content word of `text` is reserved for held-out diagrams."""
    return any(map(is_reserved, extract_content_stems(text)))


def create_nonsense_word(random: Random, reserved: bool) -> str:
    """Return a pronounceable word of two or three syllables, which is `reserved` or not."""
    parts = load_words()["syllables"]
    while True:
        syllables = [
            random.choice(parts["onsets"]) + random.choice(parts["vowels"])
            for _ in range(random.choice((2, 2, 3)))
        ]
        word = "".join(syllables) + random.choice(parts["codas"])
        if has_reserved_word(word) == reserved:
            return word
