"""Scene graphs of real figures."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from scigram.core.tables import list_records
from scigram.pipelines.synthesis.book_captions.composition import index_citations
from scigram.pipelines.synthesis.relations.materials import group_by_topic
from scigram.pipelines.synthesis.scenes.options import ParsingOptions
from scigram.pipelines.synthesis.scenes.proposals import apply_proposals
from scigram.pipelines.synthesis.scenes.table import build_scene_table
from scigram.protocols.models import ChatModel, Ocr, Prompt
from scigram.protocols.scenes import FigureParser, ParseRequest, Scene
from scigram.scene_graphs.content.vocabulary import select_training_labels

SCENE_ID_PREFIX = "parsed-"


def parse_figures(
    diagrams: pd.DataFrame,
    held_out: pd.DataFrame,
    key_terms: pd.DataFrame,
    ocr: Ocr | None,
    parser: FigureParser,
    options: ParsingOptions,
    seed: int,
    book_figures: pd.DataFrame | None = None,
    teacher: ChatModel | None = None,
    prompt: Prompt | None = None,
) -> pd.DataFrame:
    """Return a scene for each of `diagrams`, and one for each of its counterfactuals.

    A counterfactual may replace a label by one of its topic's `key_terms`. `ocr` may be None
    unless `options.enabled`, and `teacher` unless `options.proposals.enabled`.
    """
    if ocr is None or not options.enabled:
        return build_scene_table([])
    figures = diagrams.assign(held_out=diagrams["sha256"].isin(held_out["sha256"]))
    records, vocabularies = list_records(figures), group_by_topic(key_terms, "term")
    citations = {} if book_figures is None else index_citations(book_figures)
    drawings = {} if book_figures is None else _index_drawings(book_figures)
    requests = (
        ParseRequest(
            figure["sha256"],
            tuple(lines),
            _join_book_text(figure, citations),
            options.counterfactuals,
            select_training_labels(vocabularies.get(figure["topic_id"], [])),
            seed,
            drawings.get(figure.get("url")),
        )
        for figure, lines in zip(records, ocr.read(list(figures["sha256"])), strict=True)
    )
    table = build_scene_table(
        row
        for figure, scenes in zip(records, parser.parse(requests), strict=True)
        for row in _generate_rows(figure, scenes)
    )
    if teacher is None or prompt is None or not options.proposals.enabled:
        return table
    return apply_proposals(table, teacher, prompt, options.proposals)


def _index_drawings(figures: pd.DataFrame) -> dict[Any, str]:
    """Return the `drawing` of each of `figures` by its URL. An older table has no such column."""
    drawings = figures.reindex(columns=["url", "drawing"]).dropna()
    return dict(zip(drawings["url"], drawings["drawing"], strict=True))


def _join_book_text(figure: dict[str, Any], citations: dict[Any, list[str]]) -> str:
    texts = figure["caption"], figure["alt"], *citations.get(figure.get("url"), ())
    return "\n".join(filter(None, texts))


def _generate_rows(figure: dict[str, Any], scenes: list[Scene]) -> Iterator[dict[str, Any]]:
    scene_id = SCENE_ID_PREFIX + figure["sha256"][:16]
    original, *counterfactuals = scenes
    row = {
        "origin": "parsed",
        "content": "figure",
        "topic_id": figure["topic_id"],
        "held_out": figure["held_out"],
        "crops": None,
    }
    yield original._asdict() | row | {"scene_id": scene_id, "sha256": figure["sha256"]}
    for index, scene in enumerate(counterfactuals):
        ids = {"scene_id": f"{scene_id}-counterfactual-{index}", "counterfactual_of": scene_id}
        yield scene._asdict() | row | ids
