"""BM25 on sparse matrices, normalised so that a score is a fraction of the query's weight."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from scigram.text.stems import STEMMER, load_stop_words

# These occur in captions on any subject.
CAPTION_STOP_WORDS = {"credit", "diagram", "figure", "illustration", "image", "show", "shows"}
K1, B = 0.6, 0.5  # low, since repeating a label adds no information


class WordIndex:
    def __init__(self, documents: Iterable[str]) -> None:
        counts, stems = count_stems(documents)
        self._columns = {stem: column for column, stem in enumerate(stems)}
        self._idf = _compute_idf(np.bincount(counts.indices, minlength=len(stems)), counts.shape[0])
        self._unseen_idf = _compute_idf(np.zeros(1), counts.shape[0])
        lengths = counts.sum(axis=1)
        damping = K1 * (1 - B + B * lengths / max(lengths.mean(), 1))
        damping = np.repeat(damping, np.diff(counts.indptr))
        counts.data = np.minimum(counts.data * (1 + K1) / (counts.data + damping), 1)
        self.documents = counts
        self._postings = counts.T.tocsr()

    def weigh_queries(self, queries: Iterable[str]) -> sparse.csr_array:
        """Return each word's fraction of its query's IDF. Unindexed words count in the
        denominator."""
        counts, stems = count_stems(queries)
        columns = np.array([self._columns.get(stem, -1) for stem in stems], np.int32)
        words = counts.tocoo()
        columns = columns[words.col]
        weights = np.append(self._idf, self._unseen_idf)[columns]
        fractions = (weights / np.bincount(words.row, weights)[words.row]).astype(np.float32)
        is_indexed = columns >= 0
        shape = (counts.shape[0], len(self._columns))
        return sparse.csr_array(
            (fractions[is_indexed], (words.row[is_indexed], columns[is_indexed])), shape
        )

    def sum_scores(self, weights: sparse.csr_array) -> np.ndarray:
        """Return each document's score, summed over the queries."""
        total = weights.sum(axis=0)
        used = np.flatnonzero(total)
        return np.asarray(total[used] @ self._postings[used])


def count_stems(texts: Iterable[str]) -> tuple[sparse.csr_array, list[str]]:
    """Return a texts-by-stems count matrix, and the stem of each column."""
    array = pa.chunked_array([pa.array(texts, pa.large_string())]).combine_chunks()
    spaced = pc.replace_substring_regex(array, r"(\p{Ll})(\p{Lu})", r"\1 \2")  # "WaterCycle"
    lists = pc.split_pattern_regex(pc.utf8_lower(spaced), r"\PL+")
    words = pc.list_flatten(lists).dictionary_encode()
    stop_words = load_stop_words() | CAPTION_STOP_WORDS
    stems: dict[str, int] = {}
    columns = []
    for word in words.dictionary.to_pylist():
        if len(word) < 2 or word in stop_words:
            columns.append(-1)
        else:
            columns.append(stems.setdefault(STEMMER.stemWord(word), len(stems)))
    column = np.array(columns, np.int32)[words.indices.to_numpy()]
    row = pc.list_parent_indices(lists).to_numpy()[column >= 0]
    ones = np.ones(len(row), np.float32)
    return sparse.csr_array((ones, (row, column[column >= 0])), (len(array), len(stems))), [*stems]


def _compute_idf(frequencies: np.ndarray, document_count: int) -> np.ndarray:
    """Return the IDF, smoothed by 20 extra documents so that it is flat for a tiny collection."""
    return np.log((document_count + 20) / (frequencies + 2))
