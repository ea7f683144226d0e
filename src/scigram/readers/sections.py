"""Extract the questions, glossary entries and figures that each kind of section contributes."""

import re
from collections.abc import Iterator

from scigram.readers.blocks import Block, Figure, GlossaryEntry, Label, Paragraph, Question
from scigram.readers.prose import MAX_TERM_WORDS, OPTION, clean_term
from scigram.readers.roles import Role

ANSWER = re.compile(r"(correct )?(answer|solution)s? ?[:.]", re.I)
_DEFINITION_SEPARATOR = re.compile(r":| [–-] |[—\t]| = ")


def filter_blocks_by_role(role: Role, blocks: list[Block]) -> list[Block]:
    """Return the blocks that a section with `role` contributes."""
    if role is Role.PROSE:
        return blocks
    if role is Role.HIDDEN:
        return []
    kept: list[Block] = [
        block for block in blocks if isinstance(block, Figure | Question | GlossaryEntry)
    ]
    paragraphs = [block for block in blocks if isinstance(block, Paragraph)]
    if role is Role.SOLUTION:
        return [block for block in kept if isinstance(block, Figure)]
    if role is Role.GLOSSARY:
        return [*kept, *map(GlossaryEntry, _iter_glossary_terms(blocks))]
    if role is Role.PROBLEM and paragraphs:
        return [*kept, Question("\n".join(paragraph.text for paragraph in paragraphs))]
    if role is Role.EXERCISES:
        return [*kept, *_group_questions(paragraphs)]
    return kept


def _group_questions(paragraphs: list[Paragraph]) -> list[Question]:
    groups: list[list[Paragraph]] = []
    for paragraph in paragraphs:
        if ANSWER.match(paragraph.text):
            continue
        if groups and _is_option(paragraph, question=groups[-1][0]):
            groups[-1].append(paragraph)
        else:
            groups.append([paragraph])
    return [Question("\n".join(part.text for part in group)) for group in groups]


def _is_option(paragraph: Paragraph, question: Paragraph) -> bool:
    is_nested = paragraph.depth > question.depth and not paragraph.text.endswith("?")
    return is_nested or bool(OPTION.match(paragraph.text))


def _iter_glossary_terms(blocks: list[Block]) -> Iterator[str]:
    """Yield the terms in "term: meaning", "**term** meaning", a line of its own, or a list."""
    for block in blocks:
        if isinstance(block, Label):
            yield clean_term(block.text)
        elif isinstance(block, Paragraph):
            yield from filter(None, map(clean_term, _extract_entry_terms(block)))


def _extract_entry_terms(entry: Paragraph) -> list[str]:
    head, *definition = _DEFINITION_SEPARATOR.split(entry.text, maxsplit=1)
    if definition and _has_term_length(head):
        return [head]
    parts = re.split("[,;] ", entry.text)
    if entry.terms and entry.text.startswith(entry.terms[0]):
        return list(entry.terms if len(entry.terms) == len(parts) else entry.terms[:1])
    if all(map(_has_term_length, parts)):
        return parts
    return parts[:1] if _has_term_length(parts[0]) else []


def _has_term_length(text: str) -> bool:
    return len(clean_term(text).split()) <= MAX_TERM_WORDS
