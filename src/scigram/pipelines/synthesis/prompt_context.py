"""The prompt context of each diagram: the text that the teacher receives with the image."""

import logging
import re
from collections import defaultdict

import pandas as pd

from scigram.core.cost_drivers import CostDrivers
from scigram.gates import kept
from scigram.pipelines.synthesis.options import HintOptions
from scigram.text.words import mentions_term

logger = logging.getLogger(__name__)

CREDIT = re.compile(r"\s*\((?:photo |image )?(?:credits?|source)\b.*\)\.?\s*$", re.I | re.S)
MAX_LABELS = 30
MAX_BOOK_TEXT_LENGTH = 600
MAX_SENTENCE_LENGTH = 180
PREFIX_MARGIN = 8  # characters for an article and a plural ending


@CostDrivers(max_rows_option="max_diagrams")
def gather_hints(
    diagrams: pd.DataFrame,
    labels: pd.DataFrame,
    links: pd.DataFrame | None,
    facts: pd.DataFrame | None,
    sentences: pd.DataFrame,
    options: HintOptions,
) -> pd.DataFrame:
    """Return the prompt context of each diagram: its labels, book text, facts and sentences.

    `links` and `facts` may be None if `options.facts` is 0.
    """
    if options.max_diagrams and len(diagrams) > options.max_diagrams:
        logger.info("The teacher sees %d of %d diagrams", options.max_diagrams, len(diagrams))
        diagrams = diagrams.sort_values("sha256").head(options.max_diagrams)
    legible = labels[(labels["confidence"] >= 0.9) & labels["text"].str.contains(r"[^\W\d]{2}")]
    top_facts = _select_top_facts(links, facts, options.facts)
    label_sentences = _find_label_sentences(
        diagrams, labels if options.sentences else labels.head(0), sentences
    )
    book_texts = [
        _build_book_text(*texts) for texts in zip(diagrams["caption"], diagrams["alt"], strict=True)
    ]
    return diagrams[["sha256", "topic_id"]].assign(
        labels=_collect_texts(diagrams, legible, MAX_LABELS if options.labels else 0),
        book_text=book_texts if options.book_text else "",
        facts=_collect_texts(diagrams, top_facts, options.facts),
        sentences=_collect_texts(diagrams, label_sentences, options.sentences),
    )


def _select_top_facts(
    links: pd.DataFrame | None, facts: pd.DataFrame | None, max_count: int
) -> pd.DataFrame:
    """Return the `max_count` most relevant facts of each diagram.

    `sha256` is made categorical, since sorting millions of strings would take gigabytes.
    """
    if links is None or facts is None:
        return pd.DataFrame(columns=["sha256", "text"])
    links = links.astype({"sha256": "category"})
    best = links.sort_values("relevance", ascending=False, kind="stable").groupby("sha256")
    return best.head(max_count).merge(facts[["fact_id", "text"]], on="fact_id")


def _find_label_sentences(
    diagrams: pd.DataFrame, labels: pd.DataFrame, sentences: pd.DataFrame
) -> pd.DataFrame:
    """Return, per label, the first short sentence of the diagram's topic that starts with it."""
    prose = sentences[~sentences["is_title"] & (sentences["text"].str.len() <= MAX_SENTENCE_LENGTH)]
    sentences_by_topic = prose.groupby("topic_id")["text"].agg(list).to_dict()
    rows = []
    for label in kept(labels).merge(diagrams[["sha256", "topic_id"]]).itertuples():
        prefix_length = len(label.text) + PREFIX_MARGIN
        matches = [
            s
            for s in sentences_by_topic.get(label.topic_id, [])
            if mentions_term(s[:prefix_length], label.text)
        ]
        rows += [(label.sha256, sentence) for sentence in matches[:1]]
    return pd.DataFrame(rows, columns=["sha256", "text"])


def _collect_texts(diagrams: pd.DataFrame, rows: pd.DataFrame, max_count: int) -> list[list[str]]:
    """Return up to `max_count` distinct texts of `rows` for each of `diagrams`."""
    texts = defaultdict(list)
    for sha256, text in zip(rows["sha256"], rows["text"], strict=True) if max_count else ():
        texts[sha256].append(text)
    return [list(dict.fromkeys(texts[sha256]))[:max_count] for sha256 in diagrams["sha256"]]


def _build_book_text(caption: str, alt: str) -> str:
    """Return `caption` and `alt` without the credit, truncated at a sentence boundary."""
    parts = [part for part in (CREDIT.sub("", caption).strip(), alt.strip()) if part]
    text = " ".join(part if part[-1] in ".?!" else f"{part}." for part in dict.fromkeys(parts))
    return (
        text[: text.rfind(". ", 0, MAX_BOOK_TEXT_LENGTH) + 1]
        if len(text) > MAX_BOOK_TEXT_LENGTH
        else text
    )
