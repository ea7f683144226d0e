"""Normalization of licence names and URLs to short ids."""

import re
from functools import lru_cache

_UNKNOWN = {"", "unknown", "none", "null", "nan", "na", "n-a"}
_ABBREVIATIONS = {
    r"creative-?commons(-org)?(-licen[cs]es)?": "cc",
    r"attribution": "by",
    r"non-?commercial": "nc",
    r"no-?deriv[a-z]*(-works)?": "nd",
    r"share-?alike": "sa",
    r"\bnc(nd|sa)\b": r"nc-\1",
}
_PUBLIC_DOMAIN = re.compile(r"(cc-)?(pdm?|public-?domain)(-|$)")
_CC0 = re.compile(r"cc-?(0|zero)(-|$)|(cc-)?public-?domain-zero")
_CC_BY = re.compile(r"cc-?by(?![a-z])|by(-(nc|nd|sa|\d)\b|$)")


@lru_cache(maxsize=4096)
def normalize_license(name: str | None) -> str | None:
    """Return an id such as cc-by-sa-4.0, cc0 or public-domain, or a slug of any other `name`."""
    slug = re.sub(r"^https?://(www\.)?", "", (name or "").strip().lower())
    slug = re.sub(r"[\W_]+", "-", slug).strip("-")
    if slug in _UNKNOWN:
        return None
    abbreviated = slug
    for pattern, abbreviation in _ABBREVIATIONS.items():
        abbreviated = re.sub(pattern, abbreviation, abbreviated)
    if _CC0.match(abbreviated):
        return "cc0"
    if _PUBLIC_DOMAIN.match(abbreviated):
        return "public-domain"
    # A bare "Attribution" is a licence of its own on Wikimedia Commons.
    if slug == "attribution" or not _CC_BY.match(abbreviated):
        return slug
    terms = "".join(f"-{term}" for term in ("nc", "nd", "sa") if term in abbreviated.split("-"))
    version = re.search(r"(?<!\d)([1-4])(?:-([015]))?\b", abbreviated)
    return f"cc-by{terms}" + (f"-{version[1]}.{version[2] or 0}" if version else "")
