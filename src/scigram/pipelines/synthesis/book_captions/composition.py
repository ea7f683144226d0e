"""The node that composes the captions of real figures."""

from collections.abc import Iterator
from random import Random
from typing import Any

import pandas as pd

from scigram.core.hashing import compute_digest
from scigram.core.tables import build_table, iterate_records
from scigram.gates import kept
from scigram.pipelines.synthesis.book_captions.selection import (
    FigureText,
    Sentence,
    select_sentences,
)
from scigram.pipelines.synthesis.book_captions.verification import demote_unconfirmed_labels
from scigram.pipelines.synthesis.options import BookCaptionOptions
from scigram.scene_graphs.captions import describe_graph
from scigram.scene_graphs.graph import SceneGraph

COLUMNS = {
    **dict.fromkeys(["sha256", "caption", "origin"], "str"),
    "sentences": "object",
    "sources": "object",  # of each of `sentences`
}


def compose_captions(
    diagrams: pd.DataFrame,
    figures: pd.DataFrame,
    scene_graphs: pd.DataFrame,
    options: BookCaptionOptions,
    seed: int,
) -> pd.DataFrame:
    """Return up to two captions for each of `diagrams`: from the book, and from its scene graph."""
    if not options.enabled:
        return build_table([], COLUMNS)
    graphs = kept(scene_graphs).drop_duplicates("sha256").set_index("sha256")["graph"]
    rows = (
        row
        for diagram in iterate_records(_add_figure_columns(diagrams, figures))
        for row in _compose_rows(diagram, graphs.get(diagram["sha256"]), options.max_words, seed)
    )
    return build_table(rows, COLUMNS)


def index_citations(figures: pd.DataFrame) -> dict[Any, list[str]]:
    """Return the sentences that cite each of `figures`, by its URL."""
    citations = figures.reindex(columns=["url", "citations"]).explode("citations").dropna()
    return citations.groupby("url")["citations"].agg(list).to_dict()


def _add_figure_columns(diagrams: pd.DataFrame, figures: pd.DataFrame) -> pd.DataFrame:
    """Return `diagrams` with `citations`, and without a caption that covers several images."""
    captions = figures["caption"].mask(figures["caption"] == "")
    is_shared = (captions == captions.shift()) | (captions == captions.shift(-1))
    return diagrams.assign(
        citations=diagrams["url"].map(index_citations(figures)),
        caption=diagrams["caption"].mask(diagrams["url"].isin(figures.loc[is_shared, "url"]), ""),
    )


def _compose_rows(
    diagram: dict[str, Any], graph_json: str | None, max_words: int, seed: int
) -> Iterator[dict[str, Any]]:
    sha256 = diagram["sha256"]
    graph = SceneGraph.model_validate_json(graph_json) if graph_json else None
    figure = FigureText(diagram["caption"], diagram["alt"], diagram["citations"] or [], graph)
    from_book = select_sentences(figure)
    if graph:
        book_text = "\n".join([figure.caption, figure.alt, *figure.citations])
        graph = demote_unconfirmed_labels(graph, book_text)
    texts = describe_graph(graph, Random(compute_digest(seed, sha256))) if graph else []
    from_graph = [Sentence(text, "scene_graph") for text in texts]
    # A graph has no subject, so its caption opens with the book's first sentence.
    parsed = _truncate_sentences(from_book[:1] + from_graph, max_words)
    book = _truncate_sentences(from_book, max_words)
    has_parsed = any(sentence.source == "scene_graph" for sentence in parsed)
    if len(book) > int(has_parsed):  # otherwise the parsed caption contains it
        yield _build_row(sha256, "book", book)
    if has_parsed:
        yield _build_row(sha256, "parsed", parsed)


def _truncate_sentences(sentences: list[Sentence], max_words: int) -> list[Sentence]:
    word_count = 0
    for index, sentence in enumerate(sentences):
        word_count += len(sentence.text.split())
        if word_count > max_words:
            return sentences[:index]
    return sentences


def _build_row(sha256: str, origin: str, sentences: list[Sentence]) -> dict[str, Any]:
    texts = [sentence.text for sentence in sentences]
    return {
        "sha256": sha256,
        "caption": " ".join(texts),
        "origin": origin,
        "sentences": texts,
        "sources": [sentence.source for sentence in sentences],
    }
