"""The word lists that renderers match against a spec's text."""

import re
from collections.abc import Iterable

from scigram.text.language_data import read_language_data

VOCABULARY = read_language_data(__package__)


def has_any_word(text: str, words: Iterable[str]) -> bool:
    return not set(re.findall(r"[^\W\d]+", text.lower())).isdisjoint(words)
