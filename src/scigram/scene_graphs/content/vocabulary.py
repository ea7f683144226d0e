"""The terms and phrases of a book that can label a practice diagram."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from scigram.scene_graphs.content.words import has_reserved_word, is_reserved, load_words
from scigram.text.stems import extract_content_stems, load_stop_words

MAX_LABEL_LENGTH = 26
MAX_PHRASE_WORDS = 4
_WORD = r"[A-Za-zÀ-ÖØ-öø-ÿ][A-Za-zÀ-ÖØ-öø-ÿ0-9]+(?:-[A-Za-z]+)?"
_LABEL = re.compile(rf"{_WORD}(?: {_WORD}){{0,{MAX_PHRASE_WORDS - 1}}}")
_CLAUSE_DELIMITER = re.compile(r"[^\w\s'’-]")
_PHRASE_CONNECTORS = {"the", "of", "in", "to", "into", "from", "with", "on"}


@dataclass(frozen=True)
class Vocabulary:
    terms: tuple[str, ...]
    phrases: tuple[str, ...] = ()
    fallback_terms: tuple[str, ...] = ()  # of the whole book, for a topic with too few terms
    held_out: bool = False


def is_clean_label(text: str) -> bool:
    """Return True if `text` is a few plain words, and starts and ends with a content word."""
    if not (3 <= len(text) <= MAX_LABEL_LENGTH and _LABEL.fullmatch(text)):
        return False
    words = text.lower().split()
    return not {words[0], words[-1]} & load_stop_words()


def select_training_labels(texts: Iterable[str]) -> tuple[str, ...]:
    """Return the clean `texts` that have no reserved word, one for each set of stems."""
    labels: dict[frozenset[str], str] = {}
    for text in texts:
        if is_clean_label(text) and not has_reserved_word(text):
            labels.setdefault(extract_content_stems(text), text)
    return tuple(labels.values())


def extract_phrases(sentences: Iterable[str], terms: Iterable[str]) -> Iterator[str]:
    """Yield the runs of three or four words in `sentences` that end with one of `terms`."""
    term_stems = {extract_content_stems(term.rpartition(" ")[2]) for term in terms}
    for sentence in sentences:
        for clause in _CLAUSE_DELIMITER.split(sentence):
            for words in _split_at_stop_words(clause.split()):
                has_phrase_length = 3 <= len(words) <= MAX_PHRASE_WORDS
                if has_phrase_length and extract_content_stems(words[-1]) in term_stems:
                    yield " ".join(words)


def _split_at_stop_words(words: list[str]) -> Iterator[list[str]]:
    run: list[str] = []
    for word in words:
        if word.lower() not in load_stop_words() or (run and word in _PHRASE_CONNECTORS):
            run.append(word)
        elif run:
            yield run
            run = []
    yield run


def build_held_out_vocabulary(terms: Iterable[str], training_texts: Iterable[str]) -> Vocabulary:
    """Return the reserved words of `terms` that neither `training_texts` nor `en.yml` has."""
    used_stems = set(extract_content_stems(str(load_words())))
    for text in training_texts:
        used_stems |= extract_content_stems(text)
    words: dict[frozenset[str], str] = {}
    for term in terms:
        for word in filter(is_clean_label, term.split()):
            stems = extract_content_stems(word)
            if all(map(is_reserved, stems)) and not stems & used_stems:
                words.setdefault(stems, word)
    return Vocabulary(tuple(words.values()), held_out=True)
