"""Selection of the book's sentences that describe what a figure's image shows."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from scigram.pipelines.synthesis.book_captions.cleaning import (
    extract_sentences,
    get_pattern,
    rewrite_citation,
)
from scigram.pipelines.synthesis.book_captions.verification import is_contradicted
from scigram.scene_graphs.graph import SceneGraph
from scigram.text.stems import compute_containment, extract_content_stems

Source = Literal["caption", "alt", "citation", "scene_graph"]

MIN_CONFIRMED_FRACTION = 0.6  # of a caption sentence's stems, in the labels or the alt text
MAX_REPEATED_FRACTION = 0.75  # of a sentence's stems, in the sentences of other sources


class Sentence(NamedTuple):
    text: str
    source: Source


class FigureText(NamedTuple):
    caption: str
    alt: str
    citations: Sequence[str]
    graph: SceneGraph | None


def select_sentences(figure: FigureText) -> list[Sentence]:
    """Return the descriptive sentences of `figure`: of its alt text, caption and citations.

    An alt text describes the image, unless the graph contradicts it. A caption often adds
    background, so the labels or the alt text must confirm each of its sentences that does not
    refer to the image.
    """
    graph = figure.graph
    uncontradicted = (
        None if text and graph and is_contradicted(text, graph) else text
        for text in extract_sentences(figure.alt)
    )
    alt = list(_drop_dependents(uncontradicted))
    labels = [node.text for node in graph.nodes] if graph else []
    evidence = extract_content_stems(" ".join([*alt, *labels]))
    caption = [
        text if text and _is_shown(text, evidence, is_title=index == 0 and not alt) else None
        for index, text in enumerate(extract_sentences(figure.caption))
    ]
    sentences = [Sentence(text, "alt") for text in alt]
    sentences += _tag_new_sentences(_drop_dependents(caption), "caption", sentences)
    citations = [
        text
        for text in map(rewrite_citation, figure.citations)
        if text and _is_shown(text, evidence, is_title=False)
    ]
    return sentences + _tag_new_sentences(citations, "citation", sentences)[:1]


def _is_shown(sentence: str, evidence: frozenset[str], is_title: bool) -> bool:
    return (
        is_title
        or get_pattern("visual_cue").search(sentence) is not None
        or compute_containment(extract_content_stems(sentence), evidence) >= MIN_CONFIRMED_FRACTION
    )


def _drop_dependents(sentences: Iterable[str | None]) -> Iterator[str]:
    """Yield the sentences that are not None and do not continue a dropped one."""
    is_after_gap = False
    for sentence in sentences:
        is_after_gap = sentence is None or (
            is_after_gap and get_pattern("continuation").match(sentence) is not None
        )
        if sentence and not is_after_gap:
            yield sentence


def _tag_new_sentences(
    texts: Iterable[str], source: Source, earlier: list[Sentence]
) -> list[Sentence]:
    known = extract_content_stems(" ".join(sentence.text for sentence in earlier))
    new_texts = (
        text
        if compute_containment(extract_content_stems(text), known) <= MAX_REPEATED_FRACTION
        else None
        for text in texts
    )
    return [Sentence(text, source) for text in _drop_dependents(new_texts)]
