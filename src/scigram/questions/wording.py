"""Capitalization and overlap rules for the text of questions and options."""

import re
from collections.abc import Sequence
from itertools import combinations

from scigram.text.stems import STEMMER


def capitalize_first_word(text: str) -> str:
    """Return `text` with an initial capital, unless its first word has mixed case, like "mRNA"."""
    return text[0].upper() + text[1:] if text.split()[0].islower() else text


def has_overlapping_options(options: Sequence[str]) -> bool:
    """Return True if any of `options` contains another."""
    return any(has_word_overlap(first, second) for first, second in combinations(options, 2))


def has_word_overlap(first: str, second: str) -> bool:
    """Return True if one option contains the other's stems, as "the cell walls" does "wall"."""
    short, long = sorted((_stem_option(first), _stem_option(second)), key=len)
    return any(long[start : start + len(short)] == short for start in range(len(long) + 1))


def _stem_option(option: str) -> list[str]:
    # Keep signs, as "-5" is not "5". A lone "A" is a diagram's letter, not an article.
    words = re.findall(r"[^\s,;]+", option.casefold().rstrip(". "))
    return STEMMER.stemWords(words[1:] if words[1:] and words[0] in ("a", "an", "the") else words)
