"""A caption, alt text or citing sentence as sentences that stand without the rest of the book."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from scigram.text.language_data import read_language_data

SENTENCE_BOUNDARY = re.compile(r"(?:(?<=[.?!])|(?<=[.?!][”\")]))\s+(?=[A-Z“\"]|\([a-h]\) )")


@cache
def load_language_data() -> dict[str, Any]:
    """Return the patterns and phrases of en.yml, by name."""
    return read_language_data(__package__)


@cache
def get_pattern(name: str) -> re.Pattern[str]:
    """Return the compiled alternation of the patterns under `name`."""
    return re.compile("|".join(load_language_data()[name]), re.IGNORECASE)


def extract_sentences(text: str) -> list[str | None]:
    """Return the sentences of `text` without numbering, credits and links.

    A sentence that refers to other material or describes nothing is None.
    """
    text = " ".join(text.split())
    for name in ("numbering", "credit", "parenthetical_reference"):
        text = get_pattern(name).sub("", text).strip()
    text = re.sub(r" +([,.;:])(?!\w)", r"\1", " ".join(text.split()))
    return [
        _complete_sentence(sentence) if _is_self_contained(sentence) else None
        for sentence in _split_sentences(text)
    ]


def rewrite_citation(sentence: str) -> str | None:
    """Return `sentence` without its reference if it says what its figure shows, or else None."""
    text = get_pattern("citing_description").sub(load_language_data()["citing_subject"], sentence)
    text = get_pattern("citing_phrase").sub("", text)
    is_description = text != sentence or get_pattern("citing_description").match(sentence)
    sentences = extract_sentences(text) if is_description else []
    return sentences[0] if sentences else None


def _split_sentences(text: str) -> Iterator[str]:
    pending = ""
    for part in SENTENCE_BOUNDARY.split(text):
        pending = f"{pending} {part}".strip()
        is_open = pending.count("(") > pending.count(")")
        if pending and not is_open and not get_pattern("abbreviation").search(pending):
            yield pending
            pending = ""
    if pending:
        yield pending


def _is_self_contained(sentence: str) -> bool:
    return (
        re.search(r"[^\W\d_]{2}", sentence) is not None
        and not get_pattern("cross_reference").search(sentence)
        and not get_pattern("not_a_description").search(sentence)
    )


def _complete_sentence(sentence: str) -> str:
    """Return `sentence` with a capital and a full stop, which alt texts often lack."""
    sentence = sentence.rstrip(" :;,")
    if sentence.split()[0].islower():  # "pH" and "mRNA" keep their case
        sentence = sentence[0].upper() + sentence[1:]
    return sentence if re.search(r"\.[”\")]?$", sentence) else f"{sentence}."
