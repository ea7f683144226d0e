"""The relations that patterns find in the book's sentences and facts, and its tables' cells."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from scigram.gates import kept
from scigram.pipelines.synthesis.relations.drafts import Draft, build_drafts_table
from scigram.pipelines.synthesis.relations.options import RelationOptions, SyntheticDiagramOptions
from scigram.pipelines.synthesis.relations.patterns import match_patterns
from scigram.pipelines.synthesis.relations.tables import extract_cells
from scigram.protocols.models import Language

MAX_SENTENCE_LENGTH = 600
_PARENTHESES = re.compile(r"\s*\([^()%]*\)")
_LIST_ITEM = re.compile(r"\S+(?: \S+){0,6}(?<![.?!:])")
_WORD = re.compile(r"[^\W\d]+")


class Passage(NamedTuple):
    topic_id: int
    text: str
    sentence: str  # of the book, that must support its relations
    origin: str


def extract_relations(
    sentences: pd.DataFrame,
    facts: pd.DataFrame | None,
    book_tables: pd.DataFrame,
    language: Language,
    options: RelationOptions,
    diagram_options: SyntheticDiagramOptions,
) -> pd.DataFrame:
    """Return the draft relations in the book's sentences, kept facts and data tables."""
    if not diagram_options.needs_relations:
        return build_drafts_table([])
    sentences = sentences[~sentences["is_title"]]
    passages = list(_join_lists(sentences))
    if options.use_facts and facts is not None:
        sources = sentences[["sentence_id", "text"]].rename(columns={"text": "sentence"})
        rows = kept(facts).merge(sources, on="sentence_id")[["topic_id", "text", "sentence"]]
        passages += map(Passage._make, rows.assign(origin="fact").itertuples(index=False))
    passages = [passage for passage in passages if len(passage.text) <= MAX_SENTENCE_LENGTH]
    # A word's case is known only where it does not start a sentence.
    word_counts = Counter(word for text in sentences["text"] for word in _WORD.findall(text)[1:])
    drafts = list(_match_passages(passages, word_counts, language))
    for table in book_tables.itertuples():
        cells = extract_cells(table.rows, table.caption)
        drafts += [cell._replace(topic_id=table.topic_id) for cell in cells]
    return build_drafts_table(drafts)


def _join_lists(sentences: pd.DataFrame) -> Iterator[Passage]:
    """Yield each sentence. One that ends in a colon is joined with the list items after it."""
    for topic_id, texts in sentences.groupby("topic_id", sort=False)["text"]:
        groups: list[list[str]] = []
        for text in texts:
            if groups and groups[-1][0].endswith(":") and _LIST_ITEM.fullmatch(text):
                groups[-1].append(text.rstrip(",;"))
            else:
                groups.append([text])
        for first, *items in groups:
            text = f"{first} {', '.join(items[:-1])} and {items[-1]}." if items[1:] else first
            yield Passage(topic_id, text, text, "sentence")


def _match_passages(
    passages: list[Passage], word_counts: Counter[str], language: Language
) -> Iterator[Draft]:
    texts = (_normalize_text(passage.text, word_counts) for passage in passages)
    for passage, parsed in zip(passages, language.parse_paragraphs(texts), strict=True):
        for draft in match_patterns([token for sentence in parsed for token in sentence.tokens]):
            yield draft._replace(
                topic_id=passage.topic_id, sentence=passage.sentence, origin=passage.origin
            )


def _normalize_text(text: str, word_counts: Counter[str]) -> str:
    """Return `text` without parentheses, and with its first word in that word's usual case."""
    text = _PARENTHESES.sub("", text)
    first = _WORD.match(text)
    if first and first[0].istitle() and word_counts[first[0].lower()] > word_counts[first[0]]:
        return text[0].lower() + text[1:]
    return text
