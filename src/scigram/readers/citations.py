"""Find the sentences that refer to a figure: by a link, by its number or by its position."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from scigram.readers.blocks import Block, Figure, Paragraph
from scigram.readers.figure_links import FigureResolver, is_inside
from scigram.readers.prose import SENTENCE_BOUNDARY
from scigram.readers.roles import Role

_NOUN = r"(?:figure|diagram|graph|chart|illustration|picture|image|drawing|map)s?"
_LINKED = re.compile(r"\bthe figure\b|\bfig(?:ure|\.) ?\d", re.I)
_NUMBERED = re.compile(r"\bfig(?:ure|\.) ?(\d+(?:[.-]\d+)*)", re.I)
_POSITIONAL = re.compile(rf"\b(?:following|next) (?:\w+ )?{_NOUN}\b|\b{_NOUN} below\b", re.I)

type Citation = tuple[str, str]  # a figure's URL and a sentence


def attach_citations(blocks: list[Block], resolver: FigureResolver) -> list[Block]:
    """Return `blocks` with the `citations` of each figure set."""
    sentences = defaultdict(list)
    for url, sentence in dict.fromkeys(
        [
            *_find_linked_citations(resolver),
            *_find_numbered_citations(blocks),
            *_find_positional_citations(blocks),
        ]
    ):
        sentences[url].append(sentence)
    return [
        replace(block, citations=tuple(sentences[block.url]))
        if isinstance(block, Figure)
        else block
        for block in blocks
    ]


def _find_linked_citations(resolver: FigureResolver) -> Iterator[Citation]:
    """Yield the citations in each paragraph whose links point to exactly one image."""
    for paragraph in resolver.root.iter("{*}p", "{*}para"):
        urls = resolver.list_linked_urls(paragraph)
        if len(urls) == 1 and not is_inside(paragraph, Role.HIDDEN, Role.PROBLEM, Role.SOLUTION):
            sentences = _list_sentences(resolver.collect_blocks(paragraph))
            yield from ((urls[0], sentence) for sentence in filter(_LINKED.search, sentences))


def _find_numbered_citations(blocks: list[Block]) -> Iterator[Citation]:
    urls = defaultdict(list)
    for block in blocks:
        if isinstance(block, Figure) and (match := _NUMBERED.match(block.caption)):
            urls[match[1]].append(block.url)
    for sentence in _list_sentences(blocks) if urls else ():
        cited = [url for number in _NUMBERED.findall(sentence) for url in urls.get(number, [])]
        if len(cited) == 1:
            yield cited[0], sentence


def _find_positional_citations(blocks: list[Block]) -> Iterator[Citation]:
    """Yield the citations of a lone figure in the paragraph before it."""
    padded: list[Block | None] = [None, *blocks, None]
    for previous, block, following in zip(padded, blocks, padded[2:], strict=False):
        if not isinstance(block, Figure) or Figure in (type(previous), type(following)):
            continue
        sentences = _list_sentences([previous] if previous else [])
        yield from ((block.url, sentence) for sentence in filter(_POSITIONAL.search, sentences))


def _list_sentences(blocks: list[Block]) -> list[str]:
    texts = (block.text for block in blocks if isinstance(block, Paragraph))
    return [sentence for text in texts for sentence in SENTENCE_BOUNDARY.split(text)]
