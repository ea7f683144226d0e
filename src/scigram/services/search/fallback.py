"""A fallback query for services that require every word to match, where long queries fail."""

import re
from collections.abc import Callable, Iterator

from scigram.services.search.online import Hit

FALLBACK_WORDS = 3


def fetch_pages_with_fallback(
    fetch_pages: Callable[[str, int], Iterator[list[Hit]]],
    query: str,
    limit: int,
    word_count: int = FALLBACK_WORDS,
) -> Iterator[list[Hit]]:
    """Yield the pages of `query` or, if they are empty, of its `word_count` rarest words."""
    words = re.findall(r"\w+(?:['-]\w+)*", query.lower())  # no search operators
    has_hits = False
    for hits in filter(None, fetch_pages(" ".join(words), limit) if words else ()):
        has_hits = True
        yield hits
    if not has_hits and 0 < word_count < len(set(words)):
        from wordfreq import zipf_frequency

        by_rarity = sorted(dict.fromkeys(words), key=lambda word: zipf_frequency(word, "en"))
        yield from fetch_pages(" ".join(by_rarity[:word_count]), limit)
