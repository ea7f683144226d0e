"""Comparison of short texts by the stems of their content words."""

import re
from functools import cache, lru_cache
from importlib.resources import files

from Stemmer import Stemmer

# NLTK has an older Snowball, which gives "organ", "organic" and "organism" one stem.
STEMMER = Stemmer("english")


@cache
def load_stop_words() -> frozenset[str]:
    """Return the English stop words: NLTK's list, which NLTK itself would have to download."""
    return frozenset(files("scigram.text").joinpath("stop_words.txt").read_text("utf-8").split())


def split_words(text: str) -> list[str]:
    """Return the case-folded words of `text`."""
    return re.findall(r"\w+", text.casefold())


@lru_cache(2**15)
def extract_content_stems(text: str) -> frozenset[str]:
    """Return the stems of the words of `text` that are not stop words."""
    words = [word for word in split_words(text) if word not in load_stop_words()]
    return frozenset(STEMMER.stemWords(words))


def compute_containment(stems: frozenset[str], reference: frozenset[str]) -> float:
    """Return the fraction of `stems` that are in `reference`, or 0 if `stems` is empty."""
    return len(stems & reference) / len(stems) if stems else 0.0
