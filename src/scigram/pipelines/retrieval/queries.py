"""Build search queries: one for each cluster of similar facts, or one for each fact."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from zlib import crc32

import numpy as np
import pandas as pd
from scipy import sparse

from scigram.gates import kept
from scigram.pipelines.retrieval.options import QueryOptions
from scigram.pipelines.retrieval.words import count_stems

CHUNK_SIZE = 4000  # mean facts per chunk; clustering within chunks keeps the time linear
KMEANS_ITERATIONS = 5
EPSILON = 1e-3  # breaks ties in favour of the current cluster, and keeps divisors above 0


def plan_queries(
    facts: pd.DataFrame, terms: pd.DataFrame, options: QueryOptions
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the distinct search queries, and the query assigned to each fact."""
    if options.mode == "per_fact":
        facts = kept(facts[["fact_id", "topic_id", "text", "rejected"]])
        query_ids, texts = pd.factorize(facts["text"])
    else:
        facts = kept(facts[["fact_id", "topic_id", "text", "terms", "rejected"]])
        query_ids, texts = pd.factorize(_build_cluster_queries(facts, terms, options))
    suffix = f" {options.suffix}".rstrip()
    queries = pd.DataFrame({"text": pd.Series(texts, dtype="str") + suffix})
    fact_queries = facts[["fact_id", "topic_id"]].reset_index(drop=True).assign(query_id=query_ids)
    return queries.reset_index(names="query_id"), fact_queries


def _build_cluster_queries(
    facts: pd.DataFrame, terms: pd.DataFrame, options: QueryOptions
) -> np.ndarray:
    """Return each fact's query: the most frequent terms of its cluster."""
    texts = np.empty(len(facts), object)
    scores = terms.groupby("term")["score"].max().to_dict()
    for rows in _split_into_chunks(facts):
        sentences = facts["text"].iloc[rows].tolist()
        fact_terms = [list(names) for names in facts["terms"].iloc[rows]]
        # A fact's terms count twice.
        documents = [" ".join([s, *names]) for s, names in zip(sentences, fact_terms, strict=True)]
        for cluster in _cluster_texts(documents, max(len(rows) // options.facts_per_query, 1)):
            term_counts = Counter(chain.from_iterable(fact_terms[fact] for fact in cluster))
            ranked = sorted(
                term_counts, key=lambda term: (-term_counts[term], -scores.get(term, 0))
            )
            words = _select_query_words(ranked, options.terms_per_query)
            texts[rows[cluster]] = " ".join(words) or sentences[cluster[0]]
    return texts


def _split_into_chunks(facts: pd.DataFrame) -> Iterator[np.ndarray]:
    """Yield the row indexes of content-defined chunks, so an edit reclusters only its own chunk."""
    order = np.argsort(facts["topic_id"].to_numpy(), kind="stable")
    is_boundary = np.array([crc32(text.encode()) % CHUNK_SIZE == 0 for text in facts["text"]], bool)
    for rows in filter(len, np.split(order, np.flatnonzero(is_boundary[order]))):
        yield from np.array_split(rows, 1 + len(rows) // (2 * CHUNK_SIZE))


def _cluster_texts(texts: list[str], count: int) -> list[np.ndarray]:
    """Return at most `count` clusters by k-means, initialised with runs of consecutive texts."""
    vectors = _vectorize_texts(texts)
    labels = np.arange(len(texts)) * count // len(texts)
    for _ in range(KMEANS_ITERATIONS):
        labels = _compute_cluster_similarities(vectors, labels).argmax(axis=1)
    return list(pd.Series(labels).groupby(labels).indices.values())


def _compute_cluster_similarities(vectors: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """Return each row's cosine similarity to each cluster.

    A row is excluded from its own cluster's centroid, which it would otherwise never leave.
    """
    rows = np.arange(len(labels))
    sums = vectors.T @ sparse.csr_array((np.ones(len(rows), np.float32), (rows, labels)))
    products, squares = vectors @ sums.toarray(order="C"), sums.power(2).sum(axis=0) + EPSILON
    row_squares, own_products = vectors.power(2).sum(axis=1), products[rows, labels]
    products /= np.sqrt(squares)
    norms_without_row = np.sqrt(squares[labels] - 2 * own_products + row_squares)
    products[rows, labels] = (own_products - row_squares) / norms_without_row + EPSILON
    return products


def _vectorize_texts(texts: list[str]) -> sparse.csr_array:
    """Return a unit-length TF-IDF vector of stems for each text."""
    stems, _ = count_stems(texts)
    weights = stems * np.log1p(len(texts) / stems.sign().sum(axis=0))
    lengths = np.sqrt(weights.power(2).sum(axis=1) + EPSILON)
    return sparse.csr_array(weights / lengths[:, None], dtype=np.float32)


def _select_query_words(terms: list[str], count: int) -> list[str]:
    """Return the words of the first `count` terms that add a new word.

    For example, "eclipse" adds none to "lunar eclipse".
    """
    words: list[str] = []
    for term in terms:
        new_words = [word for word in term.lower().split() if word not in words]
        if new_words and count:
            words += new_words
            count -= 1
    return words
