"""Tokenization and n-gram frequencies, shared by the curriculum and the reference corpus."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")


def tokenize_text(text: str) -> list[str]:
    """Return the lower-case words of `text`, with their internal apostrophes."""
    return _WORD.findall(text.lower().replace("’", "'"))


def normalize_phrase(text: str) -> str:
    """Return the tokens of `text`, joined by single spaces."""
    return " ".join(tokenize_text(text))


def compute_phrase_frequencies(
    sentences: Iterable[str], phrases: Collection[str]
) -> dict[str, float]:
    """Return each normalized phrase's frequency among the n-grams of its length in `sentences`."""
    requested = {tuple(phrase.split()) for phrase in phrases}
    prefixes = {phrase[:length] for phrase in requested for length in range(1, len(phrase) + 1)}
    counts: Counter[tuple[str, ...]] = Counter()
    lengths: Counter[int] = Counter()
    for sentence in map(tuple, map(tokenize_text, sentences)):
        lengths[len(sentence)] += 1
        for start in range(len(sentence)):
            end = start + 1
            while end <= len(sentence) and sentence[start:end] in prefixes:
                counts[sentence[start:end]] += 1
                end += 1
    totals = {
        n: sum(max(length - n + 1, 0) * count for length, count in lengths.items())
        for n in set(map(len, requested))
    }
    return {" ".join(ngram): counts[ngram] / max(totals[len(ngram)], 1) for ngram in requested}
