"""The last gate: an image is kept if enough distinct facts are linked to it."""

import logging
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
from rapidfuzz.distance.Levenshtein import normalized_similarity

from scigram.core.cost_drivers import CostDrivers
from scigram.gates import kept, reject
from scigram.pipelines.retrieval.candidates import USER_ORIGINS
from scigram.pipelines.retrieval.licensing import LICENSE_FIX
from scigram.pipelines.retrieval.options import SupportOptions

logger = logging.getLogger(__name__)

DIAGRAM_COLUMNS = [
    *("sha256", "url", "page", "license", "author"),
    *("topic_id", "caption", "alt", "width", "height"),
]
FIXES = {
    "too_few_facts": "Set `images` to diagrams on the curriculum's subjects, or lower "
    "`retrieval.support.min_facts` or `retrieval.support.min_relevance`.",
    "not_a_diagram": "Set `images` to a directory of diagrams, or add to `retrieval.kinds.keep`.",
    "contaminated": "They are copies of the benchmark's images: set `images` to other diagrams.",
    "license_not_allowed": LICENSE_FIX,
    "remote_figure": "Remote figures are not fetched: save them to the `images` directory.",
    "missing_file": "Fix the figure paths in the lessons, or set `images` to a directory.",
}
GENERAL_FIX = (
    "Set `images` to a directory of diagrams, or enable a web source "
    "(docs/reference/stages/retrieval.md)."
)
COLLECTION_NOTE = (
    "Every diagram in `images` is counted as kept. The run will drop those that too few facts "
    "support, so what follows retrieval is an upper bound."
)


def _keep_collection_images(images: pd.DataFrame) -> pd.DataFrame:
    """Return `images` without the rejections that a sample of the facts cannot determine."""
    is_undecided = (images["origin"] == "collection") & (images["rejected"] == "too_few_facts")
    return images.assign(rejected=images["rejected"].mask(is_undecided))


@CostDrivers(correct_output=_keep_collection_images, correction_note=COLLECTION_NOTE)
def require_support(
    images: pd.DataFrame, links: pd.DataFrame, facts: pd.DataFrame, options: SupportOptions
) -> pd.DataFrame:
    """Return every candidate with its link count, its best topic and its final `rejected`
    reason."""
    summary = _summarize_links(links, facts, options)
    images = images.join(summary.drop(columns="topic_id"), on="original")
    user_images = images.loc[images["origin"].isin(USER_ORIGINS), "original"]
    is_from_user = images["original"].isin(user_images)
    has_enough_facts = images.pop("distinct_facts").fillna(0) >= options.min_facts
    images = images.assign(
        facts=images["facts"].fillna(0).astype("int64"),
        topic_id=images["topic_id"].fillna(images["original"].map(summary["topic_id"])),
    )
    return reject(images, {"too_few_facts": ~(is_from_user | has_enough_facts)})


def _summarize_links(
    links: pd.DataFrame, facts: pd.DataFrame, options: SupportOptions
) -> pd.DataFrame:
    """Return each image's link counts, maximum relevance and best topic, indexed by SHA-256."""
    sha256s = links["sha256"].astype("category").array
    order = np.argsort(sha256s.codes, kind="stable")
    positions = pd.Index(facts["fact_id"]).get_indexer(links["fact_id"])[order]
    relevances = links["relevance"].to_numpy()[order]
    counts = np.bincount(sha256s.codes, minlength=len(sha256s.categories))
    texts, topic_ids = pa.array(facts["text"]), facts["topic_id"].to_numpy()
    rows = {}
    for sha256, count, end in zip(sha256s.categories, counts, counts.cumsum(), strict=True):
        if count:
            linked, relevance = positions[end - count : end], relevances[end - count : end]
            relevant = linked[relevance >= options.min_relevance]
            distinct_count = _count_distinct_facts((texts[i].as_py() for i in relevant), options)
            topic_id = _select_best_topic(topic_ids[linked], relevance)
            rows[sha256] = (len(relevant), distinct_count, relevance.max(), topic_id)
    types = {"facts": int, "distinct_facts": int, "relevance": float, "topic_id": "Int64"}
    return pd.DataFrame(rows.values(), pd.Index(rows, "str"), list(types)).astype(types)


def _count_distinct_facts(texts: Iterable[str], options: SupportOptions) -> int:
    """Return the number of `texts`, counting paraphrases once and stopping at `min_facts`."""
    distinct: list[str] = []
    for text in map(str.lower, texts):
        if len(distinct) >= options.min_facts:
            break
        if all(
            normalized_similarity(text, other) <= options.max_fact_similarity for other in distinct
        ):
            distinct.append(text)
    return len(distinct)


def _select_best_topic(topic_ids: np.ndarray, relevance: np.ndarray) -> int:
    """Return the topic with the highest sum of cubed `relevance`.

    Cubing lets a few strong links outweigh the many weak links of a long topic.
    """
    topics, inverse = np.unique(topic_ids, return_inverse=True)
    return int(topics[np.bincount(inverse, relevance**3).argmax()])


def select_diagrams(
    images: pd.DataFrame, links: pd.DataFrame, options: SupportOptions
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the kept images, and their links with at least `min_relevance`."""
    diagrams = kept(images)[DIAGRAM_COLUMNS].reset_index(drop=True)
    if diagrams.empty:
        logger.warning("%s", _describe_missing_diagrams(images["rejected"].value_counts()))
    is_relevant = links["relevance"] >= options.min_relevance
    is_kept = links["sha256"].isin(diagrams["sha256"]) & is_relevant
    links = links[is_kept].reset_index(drop=True)
    links["sha256"] = links["sha256"].astype(pd.CategoricalDtype(diagrams["sha256"]))
    return diagrams.astype({"width": "int64", "height": "int64"}), links


def _describe_missing_diagrams(reasons: pd.Series) -> str:
    if reasons.empty:
        return f"There are no images: the curriculum has no figures. {GENERAL_FIX}"
    counts = ", ".join(f"{reason} {count:,}" for reason, count in reasons.items())
    fix = next((FIXES[reason] for reason in reasons.index if reason in FIXES), GENERAL_FIX)
    return f"No diagram is left of {reasons.sum():,} images ({counts}). {fix}"
