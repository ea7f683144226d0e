"""Relative frequencies of words and phrases in the general language."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from scigram.core.errors import UserError
from scigram.core.hashing import compute_stat_digest
from scigram.core.progress import create_progress_bar
from scigram.readers.frequencies import read_corpus_sentences, read_frequencies
from scigram.services.base import Service
from scigram.storage.identities import compute_files_digest
from scigram.text.tokenization import compute_phrase_frequencies, normalize_phrase, tokenize_text

MIN_FREQUENCY = 1e-8  # once in a corpus of the BNC's size; anything rarer counts as absent


def estimate_frequency(phrase: str, get_word_frequency: Callable[[str], float]) -> float:
    """Return the relative frequency of `phrase`, estimated from those of its words.

    It is at most that of the rarest word, and about their product if the words are independent.
    Real phrases lie in between, so the estimate is the geometric mean of the two.
    """
    frequencies = [get_word_frequency(word) for word in phrase.split()]
    frequency = math.sqrt(min(frequencies, default=0) * math.prod(frequencies))
    return frequency if frequency >= MIN_FREQUENCY else 0.0


class WordFreq(Service):
    """The English word list inside the wordfreq package."""

    def identity(self) -> dict[str, Any]:
        return {**super().identity(), "revision": version("wordfreq")}

    def shares(self, phrases: Sequence[str]) -> list[float]:
        from wordfreq import word_frequency

        return [
            estimate_frequency(phrase, lambda word: word_frequency(word, "en"))
            for phrase in phrases
        ]


class FrequencyTable(Service):
    """A table of words, and perhaps phrases, with their counts in a general corpus."""

    path: Path

    def identity(self) -> dict[str, Any]:
        if not self.path.is_file():
            raise UserError(
                f"{self.path} is not a file. Set `path` in `general_frequencies` to a table."
            )
        return {**super().identity(), "revision": compute_stat_digest([self.path])}

    @cached_property
    def engine(self) -> dict[str, float]:
        """Relative frequencies by entry.

        A corpus has about as many n-grams of any length as words, so one total serves all lengths.
        """
        counts: defaultdict[str, float] = defaultdict(float)
        for entry, count in read_frequencies(self.path):
            # "well-known" is too rare a spelling to represent "well known".
            if len(tokenize_text(entry)) == len(entry.split()):
                counts[normalize_phrase(entry)] += count
        total = sum(count for entry, count in counts.items() if " " not in entry)
        if not total:
            raise UserError(f"{self.path}: counts no single words. Add a row for each word.")
        return {entry: count / total for entry, count in counts.items()}

    def shares(self, phrases: Sequence[str]) -> list[float]:
        table = self.engine
        return [
            table.get(phrase) or estimate_frequency(phrase, lambda word: table.get(word, 0))
            for phrase in phrases
        ]


class BritishNationalCorpus(Service):
    """A directory of the BNC's XML edition. Phrases are counted, not estimated."""

    is_distributable = False  # each worker would read the whole corpus

    path: Path

    def identity(self) -> dict[str, Any]:
        return {**super().identity(), "revision": compute_stat_digest(self._list_files())}

    def get_content_identity(self) -> dict[str, Any]:
        revision = compute_files_digest(self.data_root, self._list_files())
        return super().get_content_identity() | {"path": None, "revision": revision}

    def shares(self, phrases: Sequence[str]) -> list[float]:
        results = self.journalled(
            phrases, self._count_phrases, "Counting", "phrases", namespace="_count"
        )
        return list(map(float, results))

    def _count_phrases(self, phrases: dict[str, str]) -> Iterator[dict[str, bytes]]:
        files = create_progress_bar("Reading the BNC", "files", self._list_files())
        frequencies = compute_phrase_frequencies(
            (sentence for file in files for sentence in read_corpus_sentences(file)),
            {*phrases.values(), "the"},
        )
        if not frequencies["the"]:
            raise self._build_corpus_error("has no English sentences in <s> elements")
        yield {key: repr(frequencies[phrase]).encode() for key, phrase in phrases.items()}

    def _list_files(self) -> list[Path]:
        if files := sorted(self.path.rglob("*.[xX][mM][lL]")):
            return files
        raise self._build_corpus_error("is not a folder of XML files")

    def _build_corpus_error(self, cause: str) -> UserError:
        return UserError(
            f"{self.path} {cause}. Set `path` in `general_frequencies` to the BNC's Texts "
            "directory."
        )
