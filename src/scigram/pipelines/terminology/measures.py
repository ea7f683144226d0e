"""Compute each candidate term's weirdness index and the features for its score."""

import numpy as np
import pandas as pd

from scigram.pipelines.terminology.curriculum import number_lessons
from scigram.pipelines.terminology.phrases import Cues
from scigram.protocols.terminology import Frequencies
from scigram.text.tokenization import compute_phrase_frequencies, normalize_phrase


def measure_candidates(
    topics: pd.DataFrame, sentences: pd.DataFrame, mentions: pd.DataFrame, frequencies: Frequencies
) -> pd.DataFrame:
    """Return a row for each candidate term of each topic, with its counts, cues and weirdness."""
    titles = sentences.loc[sentences["is_title"], "sentence_id"]
    mentions = mentions.assign(
        lesson=mentions["topic_id"].map(number_lessons(topics)),
        titled=mentions["sentence_id"].isin(titles),
    )
    candidates = mentions.groupby(["lesson", "topic_id", "term"], sort=False, as_index=False).agg(
        count=("term", "size"), key=("key", "any")
    )
    candidates = candidates.merge(_aggregate_by_lesson(mentions), on=["lesson", "term"])
    weirdness = _compute_weirdness(sentences, mentions, frequencies)
    return candidates.join(weirdness, on="term").drop(columns="lesson")


def _aggregate_by_lesson(mentions: pd.DataFrame) -> pd.DataFrame:
    lessons = mentions.groupby(["lesson", "term"], as_index=False).agg(
        lesson_count=("term", "size"),
        **{cue: (cue, "any") for cue in (*Cues._fields, "titled")},
    )
    by_term = lessons.groupby("term")
    return lessons.assign(
        lesson_share=lessons["lesson_count"] / by_term["lesson_count"].transform("sum"),
        introduced=lessons["lesson"] == by_term["lesson"].transform("min"),
    )


def _compute_weirdness(
    sentences: pd.DataFrame, mentions: pd.DataFrame, frequencies: Frequencies
) -> pd.Series:
    """Return each term's relative frequency in the curriculum over that in the general language.

    Both sides count every occurrence of the same surface forms, so neither plurals nor phrase
    length bias the ratio.
    """
    forms = mentions[["term", "written"]].drop_duplicates()
    forms = pd.concat(
        [forms, forms.assign(written=forms["term"].map(normalize_phrase))]
    ).drop_duplicates()
    phrases = sorted(set(forms["written"]))
    rates = pd.DataFrame({"general": frequencies.shares(phrases)}, index=phrases)
    rates["own"] = pd.Series(compute_phrase_frequencies(sentences["text"], phrases))
    totals = forms.join(rates, on="written").groupby("term")[["own", "general"]].sum()
    return (totals["own"] / totals["general"]).fillna(np.inf).rename("weirdness")
