"""Comparison of label texts: whether one contains, or may be confused with, another."""

import re
from collections.abc import Iterable
from functools import lru_cache

from rapidfuzz import fuzz

from scigram.pipelines.synthesis.labels.options import RelatedLabels
from scigram.scene_graphs.parsing.naming import strip_parenthetical
from scigram.text.plurals import is_same_stem, strip_number_suffix

FILLERS = frozenset({"a", "an", "and", "of", "the", "s"})


@lru_cache(maxsize=4096)
def stem_words(text: str) -> tuple[str, ...]:
    words = re.findall(r"[^\W_]+", text.lower())
    return tuple(strip_number_suffix(word) for word in words if word not in FILLERS)


def contains_label(text: str, label: str) -> bool:
    """Return True if `text` has all words of `label`, ignoring plurals, order and OCR errors."""
    label_stems = _stem_label(label)
    concatenated = "".join(label_stems)
    if len(concatenated) >= 6 and concatenated in "".join(stem_words(text)):
        return True
    return all(any(_is_same_word(a, b) for b in stem_words(text)) for a in label_stems)


def is_confusable(first: str, second: str, related: RelatedLabels) -> bool:
    """Return True if both `first` and `second` could be correct answers to one question."""
    return _is_label_for(first, second, related) or _is_label_for(second, first, related)


def _is_label_for(label: str, other: str, related: RelatedLabels) -> bool:
    """Return True if `other` contains `label`, is a synonym of it, or names one of its parts."""
    synonyms = [name for row in related.synonyms if _is_in_names(label, row) for name in row]
    wholes = [whole for whole in related.parts if _is_in_names(whole, [label, *synonyms])]
    is_part = any(contains_label(other, part) for whole in wholes for part in related.parts[whole])
    return contains_label(other, label) or _is_in_names(other, synonyms) or is_part


def _is_in_names(label: str, names: Iterable[str]) -> bool:
    return _stem_label(label) in map(_stem_label, names)


@lru_cache(maxsize=4096)
def _stem_label(label: str) -> tuple[str, ...]:
    return stem_words(strip_parenthetical(label))


def _is_same_word(first: str, second: str) -> bool:
    is_ocr_variant = min(len(first), len(second)) >= 6 and fuzz.ratio(first, second) >= 88
    return is_same_stem(first, second) or is_ocr_variant
