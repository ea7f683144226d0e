"""Find duplicate and near-duplicate facts by hashing, in linear time.

A near-duplicate has the same words in the same order as a kept fact, apart from plurals, filler
words and at most one added word. A replaced word never counts, as it may be an antonym.
"""

import re
from collections.abc import Callable, Collection, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

ROWS_PER_CHUNK = 200_000
NO_FACT = -1

FILLER_WORDS = frozenset(
    """a an the is are be that which also its their very really actually simply basically
    do does""".split()  # noqa: SIM905
)
# Adding one of these words changes the meaning of a fact.
SIGNIFICANT_WORD = re.compile(
    r""".*\d.*|.*n't|non|no|not|cannot|never|none|nor|neither|without|lack|fail|rarely|seldom
    |hardly|barely|few|little|less|least|more|most|only|almost|nearly|false|[-+−=%°/]
    |zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|\w+nty|thirty
    |forty|fifty|sixty|eighty|hundred|thousand|\w+illion|half|twice|double|first|second|third
    |by|from|to|above|below|over|under|before|after|inside|outside|up|down|out|away""",
    re.VERBOSE,
)
# Drops punctuation, but neither a decimal point nor the sign of a number or a charge.
PUNCTUATION = r"""[.,;:!]( |$)|["“”()]"""


def find_exact_duplicates(texts: pd.Series) -> np.ndarray:
    """Return the index of the first equal text, ignoring case and punctuation, or NO_FACT."""
    hashes = np.empty(len(texts), np.uint64)
    for rows, words in _group_by_length(texts, lambda word: word):
        hashes[rows] = _hash_rows(words)
    return _find_first_occurrences(hashes)


def find_near_duplicates(texts: pd.Series, terms: pd.Series) -> np.ndarray:
    """Return the index of each text's original, or NO_FACT. An original is never a duplicate."""
    term_words = {
        _normalize_word(word) for term in _normalize_texts(terms) for word in term.split()
    }
    vocabulary: dict[str, int] = {}
    groups = list(_group_by_length(texts, _normalize_word, vocabulary))
    is_optional = np.array([False, *(_is_optional_word(word, term_words) for word in vocabulary)])
    originals = np.full(len(texts), NO_FACT)
    shorter_originals = pd.Series([], index=pd.Index([], np.uint64), dtype=np.int64)
    for rows, words in groups:
        hashes = _hash_rows(words)
        matches = _match_without_one_word(words, is_optional[words], shorter_originals)
        earlier = _find_first_occurrences(hashes)
        has_equal_row = (matches == NO_FACT) & (earlier != NO_FACT)
        originals[rows] = np.where(has_equal_row, rows[earlier], matches)
        is_original = originals[rows] == NO_FACT
        shorter_originals = pd.Series(rows[is_original], index=hashes[is_original])
    return originals


def _match_without_one_word(
    words: np.ndarray, is_optional: np.ndarray, shorter: pd.Series
) -> np.ndarray:
    """Return, for each row, the index in `shorter` of the row minus one optional word, or
    NO_FACT."""
    matches = np.full(len(words), NO_FACT)
    for column in range(words.shape[1]):
        rows = np.flatnonzero(is_optional[:, column] & (matches == NO_FACT))
        hashes = _hash_rows(np.delete(words[rows], column, axis=1))
        matches[rows] = shorter.reindex(hashes, fill_value=NO_FACT)
    return matches


def _group_by_length(
    texts: pd.Series, normalize: Callable[[str], str], vocabulary: dict[str, int] | None = None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the texts' indexes and a matrix of their word ids for each length, shortest first."""
    vocabulary = {} if vocabulary is None else vocabulary
    chunks = [
        _encode_words(texts.iloc[start : start + ROWS_PER_CHUNK], normalize, vocabulary)
        for start in range(0, len(texts), ROWS_PER_CHUNK)
    ]
    if not chunks:
        return
    ids, lengths = (np.concatenate(parts) for parts in zip(*chunks, strict=True))
    starts = np.cumsum(lengths) - lengths
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        yield rows, ids[starts[rows, None] + np.arange(length)]


def _encode_words(
    texts: pd.Series, normalize: Callable[[str], str], vocabulary: dict[str, int]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the concatenated ids of all normalised words, and each text's word count."""
    words = pc.utf8_split_whitespace(pa.array(_normalize_texts(texts).to_numpy(), pa.string()))
    flat = words.flatten().dictionary_encode()
    normalized = (normalize(word) for word in flat.dictionary.to_pylist())
    word_ids = [
        vocabulary.setdefault(word, len(vocabulary) + 1) if word else 0 for word in normalized
    ]
    ids = np.array(word_ids, np.uint32)[flat.indices.to_numpy()]
    text_indexes = words.value_parent_indices().to_numpy()
    return ids[ids > 0], np.bincount(text_indexes[ids > 0], minlength=len(texts))


def _normalize_texts(texts: pd.Series) -> pd.Series:
    return texts.str.lower().str.replace("’", "'").str.replace(PUNCTUATION, " ", regex=True)


def _normalize_word(word: str) -> str:
    """Return the singular of `word`, or "" for a filler. Short words keep their s: `ms` is not
    `m`."""
    if word in FILLER_WORDS:
        return ""
    if len(word) <= 3:
        return "have" if word == "has" else word
    return word if word.endswith("ss") else re.sub(r"ies$", "y", word).removesuffix("s")


def _is_optional_word(word: str, term_words: Collection[str]) -> bool:
    return word not in term_words and not SIGNIFICANT_WORD.fullmatch(word)


def _hash_rows(words: np.ndarray) -> np.ndarray:
    """Return a 64-bit hash of each row. For ten million rows, the collision probability is 3e-6."""
    weights = pd.util.hash_array(np.arange(1, words.shape[1] + 1)) | np.uint64(1)
    return words @ weights


def _find_first_occurrences(hashes: np.ndarray) -> np.ndarray:
    """Return the index of the first equal hash, or NO_FACT for a first occurrence."""
    _, first, group = np.unique(hashes, return_index=True, return_inverse=True)
    return np.where(first[group] == np.arange(len(hashes)), NO_FACT, first[group])
