"""The paper's three term filters. None of them rejects a key term of the curriculum."""

import logging
from collections.abc import Iterator

import numpy as np
import pandas as pd

from scigram.core.errors import UserError
from scigram.gates import kept, reject
from scigram.pipelines.terminology.curriculum import LESSON_COLUMNS
from scigram.pipelines.terminology.options import CentroidOptions, FilterOptions
from scigram.protocols.terminology import Passage, TermEncoder
from scigram.text.tokenization import compute_phrase_frequencies, normalize_phrase

logger = logging.getLogger(__name__)

TERM_COLUMNS = ["topic_id", "term"]


def screen_candidates(
    candidates: pd.DataFrame,
    mentions: pd.DataFrame,
    topics: pd.DataFrame,
    questions: pd.DataFrame,
    options: FilterOptions,
) -> pd.DataFrame:
    """Return `candidates` with a `rejected` reason for terms below `min_weirdness` and, if
    `must_be_asked` is set, for terms that no question mentions."""
    reasons = {"not_weird": candidates["weirdness"] < options.min_weirdness}
    if options.must_be_asked:
        unasked = list(_find_unasked_terms(mentions, topics, questions))
        reasons["not_asked"] = pd.MultiIndex.from_frame(candidates[TERM_COLUMNS]).isin(unasked)
    screened = reject(
        candidates, {reason: mask & ~candidates["key"] for reason, mask in reasons.items()}
    )
    if kept(screened).empty:
        counts = screened["rejected"].value_counts().to_dict()
        raise UserError(
            f"Every candidate term was rejected: {counts}. In `terminology.filters`, lower "
            "`min_weirdness` or set `must_be_asked: false`."
        )
    return screened


def _find_unasked_terms(
    mentions: pd.DataFrame, topics: pd.DataFrame, questions: pd.DataFrame
) -> Iterator[tuple[int, str]]:
    """Yield the (topic_id, term) pairs that no question of their lesson mentions.

    Questions of the test split are never read, so every term of a test lesson is yielded.
    """
    questions = questions[questions["split"] != "test"]
    asked = questions.groupby(LESSON_COLUMNS)["text"].agg(list).rename("asked")
    mentions = mentions.merge(topics[["topic_id", *LESSON_COLUMNS]]).join(asked, on=LESSON_COLUMNS)
    has_questions = mentions["asked"].notna()
    if not has_questions.any():
        raise UserError(
            "No lesson has questions outside a test split, so terms cannot be filtered by them. "
            "Set `terminology.filters.must_be_asked: false`."
        )
    if not has_questions.all():
        logger.warning(
            "%d lessons have no questions outside a test split, so only their key terms pass "
            "`terminology.filters.must_be_asked`.",
            len(mentions.loc[~has_questions, LESSON_COLUMNS].drop_duplicates()),
        )
    yield from mentions.loc[~has_questions, TERM_COLUMNS].itertuples(index=False, name=None)
    for _, lesson in mentions[has_questions].groupby(LESSON_COLUMNS):
        forms = [lesson["written"], lesson["term"].map(normalize_phrase)]
        forms += [forms[1] + "s", forms[1] + "es"]
        frequencies = compute_phrase_frequencies(lesson["asked"].iloc[0], set(pd.concat(forms)))
        used = lesson["term"][sum(form.map(frequencies) for form in forms) > 0]
        unused = lesson.loc[~lesson["term"].isin(used), TERM_COLUMNS]
        yield from unused.itertuples(index=False, name=None)


def measure_distances(
    screened: pd.DataFrame,
    sentences: pd.DataFrame,
    mentions: pd.DataFrame,
    encoder: TermEncoder,
    options: CentroidOptions,
) -> pd.DataFrame:
    """Return `screened` with each kept term's `distance` to its topic's centroid.

    Rejected terms are encoded too, at no extra cost. A topic's request then depends on no
    threshold, so its journal entry stays valid when a threshold changes.
    """
    if options.max_deviations is None:
        return screened.assign(distance=np.nan)
    rows = screened.groupby("topic_id", sort=False).indices
    is_kept = screened["rejected"].isna().to_numpy()
    distances = np.full(len(screened), np.nan)
    topic_vectors = encoder.locate(build_passages(screened, sentences, mentions))
    for topic_rows, vectors in zip(rows.values(), topic_vectors, strict=True):
        is_topic_term_kept = is_kept[topic_rows]
        kept_vectors = vectors[is_topic_term_kept]
        if len(kept_vectors):
            offsets = kept_vectors - kept_vectors.mean(axis=0)
            distances[topic_rows[is_topic_term_kept]] = np.linalg.norm(offsets, axis=1)
    return screened.assign(distance=distances)


def build_passages(
    terms: pd.DataFrame, sentences: pd.DataFrame, mentions: pd.DataFrame
) -> list[Passage]:
    """Return a Passage for each topic, with topics and terms in the order of `terms`."""
    texts = dict(zip(sentences["sentence_id"], sentences["text"], strict=True))
    topics: dict[int, dict[str, list[tuple[int, int, int]]]] = {}
    for topic_id, term in terms[TERM_COLUMNS].to_numpy().tolist():
        topics.setdefault(topic_id, {})[term] = []
    indexes: dict[int, dict[str, int]] = {topic_id: {} for topic_id in topics}
    for row in mentions.merge(terms[TERM_COLUMNS]).itertuples():
        seen = indexes[row.topic_id]
        index = seen.setdefault(texts[row.sentence_id], len(seen))
        topics[row.topic_id][row.term].append((index, row.start, row.end))
    return [Passage(list(indexes[i]), list(topics[i].values())) for i in topics]


def reject_outliers(measured: pd.DataFrame, options: CentroidOptions) -> pd.DataFrame:
    """Return `measured` with `far_from_topic` for distances over `max_deviations` standard
    deviations above the topic's mean."""
    if options.max_deviations is None:
        return measured
    distances = measured.groupby("topic_id")["distance"]
    deviation = distances.transform("std", ddof=0)
    threshold = distances.transform("mean") + options.max_deviations * deviation
    # With only two terms, both distances are equal except for rounding error.
    is_far = (measured["distance"] > threshold) & (distances.transform("count") > 2)
    return reject(measured, {"far_from_topic": is_far & ~measured["key"]})
