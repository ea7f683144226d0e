"""Match a book's key terms to its topics."""

import re
from collections.abc import Iterable, Iterator

from scigram.text.plurals import list_plural_forms, list_singular_forms


def normalize_for_search(text: str) -> str:
    """Return the lower-case words of `text` between spaces, so that `in` matches whole words."""
    words = re.findall(r"\w+", text.lower())
    return f" {' '.join(words)} "


def find_term_occurrences(terms: Iterable[str], texts: dict[int, str]) -> Iterator[tuple[int, str]]:
    """Yield (topic id, term) for each normalized text that has the term's singular or plural."""
    for term in dict.fromkeys(terms):
        forms = _build_term_forms(normalize_for_search(term).strip())
        for topic_id, text in texts.items():
            if any(form in text for form in forms):
                yield topic_id, term


def _build_term_forms(term: str) -> set[str]:
    if len(term) < 2:  # the letters that divide a long glossary
        return set()
    forms = [*list_plural_forms(term), *list_singular_forms(term)]
    return {f" {form} " for form in forms if len(form) > 2} | {f" {term} "}
