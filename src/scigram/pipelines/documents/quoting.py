"""Find a span or a number in a text, regardless of how a PDF or a model formatted it."""

import re
import unicodedata
from decimal import Decimal

from scigram.pipelines.documents.references import REFERENCE

# Digits in a name or a superscript (Arg381, recall@3, ^6) are not numbers.
# A dash after a digit is a range.
_NUMBER = re.compile(
    r"(?:(?<![\w%)+])-)?(?<![\w@.^])(?<![^\W\d]-)"
    r"(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+)"
)
_ASCII_PUNCTUATION = str.maketrans("−–—‐‑‘’“”", "-----''\"\"")


def contains_span(passage: str, span: str) -> bool:
    """Return True if `passage` has `span` as whole words: "insignificant" lacks "significant"."""
    normalized = _normalize_text(span).strip(" .\"'")
    pattern = rf"(?<!\w){re.escape(normalized)}(?!\w|\.\d)"
    return bool(normalized and re.search(pattern, _normalize_text(passage)))


def extract_numbers(text: str) -> set[Decimal]:
    """Return the values of the numbers in `text`, excluding figure and table numbers.

    For example, 1,200 equals 1200, and 0.50 equals .5.
    """
    text = REFERENCE.sub(_strip_reference, _normalize_text(text, fold_case=False))
    return {Decimal(number.replace(",", "")) for number in _NUMBER.findall(text)}


def _strip_reference(reference: re.Match[str]) -> str:
    """Return the text after a singular reference's first number. A plural is removed whole."""
    is_plural = reference["kind"].lower().endswith("s")
    return "" if is_plural else reference["numbers"].partition(" ")[2]


def _normalize_text(text: str, fold_case: bool = True) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_ASCII_PUNCTUATION).split())
    return text.casefold() if fold_case else text
