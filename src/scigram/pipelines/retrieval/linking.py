"""Link each image to the facts that it illustrates. Duplicates are merged into their original."""

import numpy as np
import pandas as pd

from scigram.gates import kept
from scigram.pipelines.retrieval.options import LinkOptions, QueryOptions
from scigram.pipelines.retrieval.relevance import ImageIndex, rank_images
from scigram.protocols.models import ImageEncoder, Ocr

TERMS_PER_TOPIC = 5
MIN_FACTS_FOR_BONUS = 10


def describe_topics(topics: pd.DataFrame, terms: pd.DataFrame) -> pd.DataFrame:
    """Return a text description of a diagram of each topic, for the image encoder to embed."""
    best = (
        kept(terms).sort_values("score", ascending=False).groupby("topic_id").head(TERMS_PER_TOPIC)
    )
    names = topics["topic_id"].map(best.groupby("topic_id")["term"].agg(", ".join))
    description = "a diagram of " + topics["title"] + ": " + names.astype("str").fillna("")
    return topics[["topic_id"]].assign(look=description.str.lower())


def describe_images(images: pd.DataFrame, ocr: Ocr, options: QueryOptions) -> pd.DataFrame:
    """Return the titles, captions, alt text and OCR labels of each image to be linked locally."""
    usable = images[images["original"].isin(kept(images)["sha256"])]
    if options.mode == "per_fact":
        usable = usable[usable["origin"] != "search"]
    parts = usable.melt("original", ["title", "caption", "alt"]).drop_duplicates(
        ["original", "value"]
    )
    texts = (parts["value"].astype("str") + " ").groupby(parts["original"]).sum()
    labels = [" ".join(box.text for box in boxes) for boxes in ocr.read(list(texts.index))]
    return pd.DataFrame({"sha256": texts.index, "text": texts.array + pd.array(labels, "str")})


def resolve_hits(hits: pd.DataFrame, results: pd.DataFrame, images: pd.DataFrame) -> pd.DataFrame:
    """Return the distinct pairs of a query and a kept image that it found."""
    sha256s = pd.Index(kept(images)["sha256"])
    originals = images[images["origin"].isin(["search", "list"])].set_index("url")["original"]
    codes = sha256s.get_indexer(originals.reindex(results["url"]))[hits["result_id"].to_numpy()]
    keys = (hits["query_id"].to_numpy(np.int64) * len(sha256s) + codes)[codes >= 0]
    keys.sort()  # `unique` would hash, which takes 1 GB and ten times as long
    keys = keys[np.diff(keys, prepend=-1) > 0]
    query_ids, codes = np.divmod(keys, max(len(sha256s), 1))
    return pd.DataFrame(
        {"query_id": query_ids, "sha256": pd.Categorical.from_codes(codes, sha256s)}
    )


def link_facts(
    facts: pd.DataFrame,
    fact_queries: pd.DataFrame,
    query_images: pd.DataFrame,
    images: pd.DataFrame,
    image_texts: pd.DataFrame,
    topic_descriptions: pd.DataFrame,
    encoder: ImageEncoder,
    queries: QueryOptions,
    options: LinkOptions,
) -> pd.DataFrame:
    """Return each fact's best images with their `relevance`, before any threshold is applied."""
    sha256s = pd.Index(kept(images)["sha256"])
    query_images = query_images.assign(sha256=pd.Categorical(query_images["sha256"], sha256s))
    links = []
    if queries.mode == "per_fact":
        hits = fact_queries[["fact_id", "query_id"]].merge(query_images)
        links.append(hits[["sha256", "fact_id"]].assign(relevance=np.float32(1)))
        query_images = query_images.head(0)
    if len(image_texts):
        index = ImageIndex.from_texts(image_texts, encoder)
        boosted = _list_boosted_images(fact_queries, query_images, images)
        links.append(rank_images(kept(facts), topic_descriptions, boosted, index, encoder, options))
    return _merge_links(links or [_build_empty_links(facts)], sha256s)


def _list_boosted_images(
    fact_queries: pd.DataFrame, query_images: pd.DataFrame, images: pd.DataFrame
) -> pd.DataFrame:
    """Return the (topic, image) pairs that get `topic_bonus`: figures and search results."""
    figures = images[["topic_id", "original"]].dropna().rename(columns={"original": "sha256"})
    found = _list_frequent_results(fact_queries, query_images).astype({"sha256": "str"})
    return pd.concat([found, figures.astype({"topic_id": "int64"})])


def _list_frequent_results(fact_queries: pd.DataFrame, query_images: pd.DataFrame) -> pd.DataFrame:
    """Return the images found for MIN_FACTS_FOR_BONUS of a topic's facts, or for half of them."""
    fact_counts = fact_queries.groupby(["topic_id", "query_id"]).size().reset_index(name="facts")
    found = (
        fact_counts.merge(query_images)
        .groupby(["topic_id", "sha256"], as_index=False)["facts"]
        .sum()
    )
    thresholds = (fact_queries["topic_id"].value_counts() / 2).clip(upper=MIN_FACTS_FOR_BONUS)
    return found.loc[found["facts"] >= found["topic_id"].map(thresholds), ["topic_id", "sha256"]]


def _build_empty_links(facts: pd.DataFrame) -> pd.DataFrame:
    return facts.head(0)[["fact_id"]].assign(sha256="", relevance=np.float32(0))


def _merge_links(parts: list[pd.DataFrame], sha256s: pd.Index) -> pd.DataFrame:
    """Return `parts` concatenated and deduplicated: an image may be both local and from the web."""
    parts = [part.assign(sha256=pd.Categorical(part["sha256"], sha256s)) for part in parts]
    links = pd.concat(parts, ignore_index=True)[["sha256", "fact_id", "relevance"]]
    return links.drop_duplicates(["sha256", "fact_id"]) if len(parts) > 1 else links
