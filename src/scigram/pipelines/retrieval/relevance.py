"""Score an image's relevance to a fact by word overlap and by embedding similarity to the topic."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from scigram.core.progress import create_progress_bar
from scigram.images.neighbours import find_nearest_vectors, find_top_indexes
from scigram.pipelines.retrieval.options import LinkOptions
from scigram.pipelines.retrieval.words import WordIndex
from scigram.protocols.models import ImageEncoder

# A topic's facts are scored only against these images and its boosted ones, so time is linear.
SHORTLIST_BY_WORDS, SHORTLIST_BY_EMBEDDING = 300, 50
UNRELATED_COSINE, MATCHING_COSINE = 0.03, 0.13  # SigLIP's image-text cosine similarities


@dataclass(frozen=True)
class ImageIndex:
    """The word index and the embeddings of a set of images."""

    sha256s: pd.Index
    words: WordIndex
    vectors: np.ndarray

    @classmethod
    def from_texts(cls, image_texts: pd.DataFrame, encoder: ImageEncoder) -> ImageIndex:
        sha256s = pd.Index(image_texts["sha256"])
        return cls(sha256s, WordIndex(image_texts["text"]), encoder.embed_images(list(sha256s)))


def rank_images(
    facts: pd.DataFrame,
    topic_descriptions: pd.DataFrame,
    boosted: pd.DataFrame,
    index: ImageIndex,
    encoder: ImageEncoder,
    options: LinkOptions,
) -> pd.DataFrame:
    """Return the `images_per_fact` most relevant images for each fact."""
    rows_by_topic = facts.groupby("topic_id").indices
    descriptions = topic_descriptions.set_index("topic_id")["look"].loc[list(rows_by_topic)]
    topic_vectors = encoder.embed_texts(list(descriptions))
    neighbours = find_nearest_vectors(topic_vectors, index.vectors, SHORTLIST_BY_EMBEDDING)
    boosted = boosted.assign(position=index.sha256s.get_indexer(boosted["sha256"]))
    boosted_by_topic = boosted[boosted["position"] >= 0].groupby("topic_id")["position"].unique()
    shape = (len(facts), min(options.images_per_fact, len(index.sha256s), SHORTLIST_BY_WORDS))
    positions, relevance = np.empty(shape, np.int32), np.empty(shape, np.float32)
    for i, (topic_id, rows) in enumerate(
        create_progress_bar("Linking facts", "topics", rows_by_topic.items())
    ):
        topic_boosted = boosted_by_topic.get(topic_id, np.empty(0, int))
        texts = facts["text"].iloc[rows]
        shortlist, scores = _score_topic(
            texts, topic_vectors[i], neighbours[i], topic_boosted, index, options
        )
        best = find_top_indexes(scores, shape[1])
        positions[rows], relevance[rows] = shortlist[best], np.take_along_axis(scores, best, 1)
    return pd.DataFrame(
        {
            "sha256": pd.Categorical.from_codes(positions.ravel(), index.sha256s),
            "fact_id": facts["fact_id"].to_numpy().repeat(shape[1]),
            "relevance": relevance.ravel().clip(max=1),
        }
    )


def _score_topic(
    texts: pd.Series,
    topic_vector: np.ndarray,
    neighbours: np.ndarray,
    boosted: np.ndarray,
    index: ImageIndex,
    options: LinkOptions,
) -> tuple[np.ndarray, np.ndarray]:
    """Return a shortlist of image positions, and a facts-by-shortlist matrix of relevance."""
    weights = index.words.weigh_queries(texts)
    by_words = find_top_indexes(index.words.sum_scores(weights), SHORTLIST_BY_WORDS)
    shortlist = np.unique(np.concatenate([by_words, neighbours, boosted]))
    overlap = (weights @ index.words.documents[shortlist].T).toarray()
    cosines = index.vectors[shortlist] @ topic_vector
    similarity = np.interp(cosines, [UNRELATED_COSINE, MATCHING_COSINE], [0, 1])
    prior = options.look_weight * similarity + options.topic_bonus * np.isin(shortlist, boosted)
    return shortlist, (1 - options.look_weight) * overlap + prior.astype(np.float32)
