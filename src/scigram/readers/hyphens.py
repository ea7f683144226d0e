"""Distinguish a line-break hyphen from the hyphen of a compound word."""

import re


def build_vocabulary(text: str) -> set[str]:
    return set(re.findall(r"\w+(?:-\w+)*", text.lower()))


def is_compound(start: str, end: str, words: set[str]) -> bool:
    """Return True if `start` and `end` keep their hyphen. `words` is the book's vocabulary."""
    from wordfreq import zipf_frequency  # slow to import

    joined = (start + end).lower()
    if not (start.isalpha() and end.islower()) or f"{start}-{end}".lower() in words:
        return True
    if joined in words or zipf_frequency(joined, "en") > 2:
        return False
    return all(len(part) > 2 and zipf_frequency(part, "en") > 3.5 for part in (start, end))
