"""Search for a term in a text, in the singular or the plural."""

import re
from functools import lru_cache

from scigram.text.plurals import list_plural_forms


def mentions_term(text: str, term: str) -> bool:
    """Return True if `text` contains `term`, ignoring case, plurals, possessives and hyphens."""
    return _compile_term_pattern(term.lower()).search(text) is not None


@lru_cache(2**15)
def _compile_term_pattern(term: str) -> re.Pattern[str]:
    words = r"(?:['’]s?)?[\s-]*".join(map(_build_word_pattern, re.split(r"[\s-]+", term)))
    return re.compile(rf"(?<!\w){words}(?!\w)", re.IGNORECASE)


def _build_word_pattern(word: str) -> str:
    forms = [word, *list_plural_forms(word)]
    return f"(?:{'|'.join(map(re.escape, forms))})"
