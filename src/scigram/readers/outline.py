"""Group a file's blocks into lessons and topics by their headings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from statistics import mode

from scigram.readers.blocks import (
    Block,
    Figure,
    GlossaryEntry,
    Heading,
    Label,
    Lesson,
    Link,
    Paragraph,
    Question,
    Topic,
)
from scigram.readers.files import UnexpectedContentError
from scigram.readers.roles import Role, classify_heading, normalize_heading
from scigram.readers.sections import filter_blocks_by_role

CHAPTER = re.compile(r"(chapter|lesson|unit) \d+", re.IGNORECASE)

_LOWEST_LEVEL = 99
_WORDS_PER_LINK = 8  # a table of contents has at most this many words of prose per link
_INDEX_NAME = re.compile(r"_?index|summary|contents|home|default|main", re.I)
_OBJECTIVES_INTRODUCTION = re.compile(
    r".{0,90}\b(will|should|'ll) be able to( do the following)?:", re.I
)
_OPENING_WORDS = re.compile(r"\[?([^:]{6,30}):")


@dataclass
class _Section:
    heading: Heading
    blocks: list[Block] = field(default_factory=list)
    role: Role = Role.PROSE


def build_lessons(
    blocks: list[Block], path: Path, title: str = "", default_title: str = ""
) -> list[Lesson]:
    """Return one lesson if `title` is given, or else one for each top-level heading.

    `default_title` replaces the file name as the title of the blocks before the first heading.
    """
    if _INDEX_NAME.fullmatch(path.stem) and _is_contents_page(blocks):
        raise UnexpectedContentError(
            f"{path}: is a table of contents. Give the directory of lessons."
        )
    if title:
        return [build_lesson(title, blocks)]
    name = path.absolute().parent.name if path.stem.lower() == "index" else path.stem
    return [
        build_lesson(*part)
        for part in _split_into_lessons(blocks, _find_lesson_level(blocks), default_title or name)
    ]


def build_lesson(title: str, blocks: list[Block]) -> Lesson:
    lesson = Lesson(title)
    for section in _build_sections(title, blocks):
        section_blocks, trailing_prose = _split_trailing_prose(section)
        if section.role is Role.PROSE or not lesson.topics:
            name = section.heading.text if section.role is Role.PROSE else title
            lesson.topics.append(Topic(name))
        for block in [*filter_blocks_by_role(section.role, section_blocks), *trailing_prose]:
            _add_block_to_lesson(block, lesson)
    figures = [figure for topic in lesson.topics for figure in topic.figures]
    lesson.topics = _drop_empty_topics(lesson.topics)
    if not lesson.topics:  # a page of exercises
        lesson.figures = [figure for figure in figures if figure.exercises]
    return lesson


def _is_contents_page(blocks: list[Block]) -> bool:
    texts = [block.text for block in blocks if isinstance(block, Paragraph)]
    word_count = sum(len(text.split()) for text in texts if re.search(r"\w\w[.?!](?: |$)", text))
    return word_count <= _WORDS_PER_LINK * sum(isinstance(block, Link) for block in blocks)


def _find_lesson_level(blocks: list[Block]) -> int:
    """Return the level of the numbered chapter headings, or else of the file's title."""
    headings = [block for block in blocks if isinstance(block, Heading)]
    chapters = [heading.level for heading in headings if CHAPTER.match(heading.text)]
    if len(chapters) > 1:
        return mode(chapters)
    first = next((block for block in blocks if isinstance(block, Heading | Paragraph)), None)
    if isinstance(first, Heading) and all(first.level < other.level for other in headings[1:]):
        return first.level
    return 1


def _split_into_lessons(
    blocks: list[Block], level: int, title: str
) -> Iterator[tuple[str, list[Block]]]:
    part: list[Block] = []
    for block in blocks:
        if isinstance(block, Heading) and block.level <= level and _is_lesson_heading(block):
            if any(not isinstance(earlier, Figure | Link) for earlier in part):
                yield title, part
                part = []
            title = block.text
        part.append(block)
    yield title, part


def _is_lesson_heading(heading: Heading) -> bool:
    """Return True for prose or a book-wide glossary. Exercises belong to the previous lesson."""
    return classify_heading(heading.text) in (Role.PROSE, Role.GLOSSARY)


def _build_sections(title: str, blocks: list[Block]) -> list[_Section]:
    is_flat = sum(isinstance(block, Heading) for block in blocks) <= 1
    sections = [_Section(Heading(title, 0))]
    for block in blocks:
        if isinstance(block, Label) and is_flat and not _is_glossary_section(sections[-1]):
            block = Heading(block.text.rstrip(":"), _LOWEST_LEVEL)
        if isinstance(block, Heading):
            sections.append(_Section(block))
        else:
            sections[-1].blocks.append(block)
    _assign_roles(sections)
    return sections


def _is_glossary_section(section: _Section) -> bool:
    """Return True for a glossary, in which a bold line is a term and not a heading."""
    return classify_heading(section.heading.text) is Role.GLOSSARY


def _assign_roles(sections: list[_Section]) -> None:
    """Set the role of each section. Subsections inherit their parent's role."""
    ancestors: list[_Section] = []
    previous_role = Role.PROSE
    for section in sections:
        ancestors = [
            ancestor for ancestor in ancestors if ancestor.heading.level < section.heading.level
        ]
        inherited = ancestors[-1].role if ancestors else Role.PROSE
        section.role = _infer_section_role(section, previous_role)
        if inherited is Role.GLOSSARY and section.role is Role.PROSE:
            section.blocks = [GlossaryEntry(section.heading.text), *section.blocks]
        if inherited not in (Role.PROSE, Role.OBJECTIVES) and section.role is Role.PROSE:
            section.role = inherited
        previous_role = section.role
        ancestors.append(section)


def _infer_section_role(section: _Section, previous_role: Role) -> Role:
    """Return the role of `section` in context: "Solutions" is also a topic of chemistry."""
    name = normalize_heading(section.heading.text)
    if name in ("solution", "solutions", "answer") and previous_role is Role.EXERCISES:
        return Role.SOLUTION
    if re.fullmatch(r"(chapter |lesson )?review|practice|problems|recall|exercise", name):
        texts = [block.text for block in section.blocks if isinstance(block, Paragraph)]
        question_count = sum("?" in text for text in texts)
        return Role.EXERCISES if texts and 3 * question_count >= len(texts) else Role.PROSE
    role = classify_heading(name)
    # The role of a file named index or contents depends on its content, not its title.
    return Role.PROSE if section.heading.level == 0 and role is Role.HIDDEN else role


def _split_trailing_prose(section: _Section) -> tuple[list[Block], list[Block]]:
    """Return the section's own blocks, and the prose that follows a list of objectives."""
    blocks = section.blocks
    if section.role is Role.PROSE:
        return list(_filter_asides(blocks)), []
    start = next((i for i, block in enumerate(blocks) if _is_list_item(block)), len(blocks))
    end = start + len(list(takewhile(_is_list_item, blocks[start:])))
    if section.role is Role.OBJECTIVES:
        return blocks[:end], list(_filter_asides(blocks[end:]))
    return blocks, []


def _filter_asides(blocks: list[Block]) -> Iterator[Block]:
    """Yield `blocks`, filtering the lists and notes whose opening words give them a role."""
    role = Role.PROSE
    for block in blocks:
        if _is_list_item(block):
            yield from filter_blocks_by_role(role, [block])
            continue
        role = _infer_role_from_opening(block)
        if role is Role.PROSE:
            yield block
        elif role is Role.GLOSSARY and isinstance(block, Paragraph):
            yield from filter_blocks_by_role(
                role, [Paragraph(block.text.partition(":")[2].strip())]
            )


def _infer_role_from_opening(block: Block) -> Role:
    if isinstance(block, Label):
        return classify_heading(block.text)
    if not isinstance(block, Paragraph):
        return Role.PROSE
    if _OBJECTIVES_INTRODUCTION.fullmatch(block.text):
        return Role.OBJECTIVES
    opening = _OPENING_WORDS.match(block.text)
    return classify_heading(opening[1]) if opening else Role.PROSE


def _is_list_item(block: Block) -> bool:
    return isinstance(block, Link) or (isinstance(block, Paragraph) and block.depth > 0)


def _add_block_to_lesson(block: Block, lesson: Lesson) -> None:
    match block:
        case Paragraph():
            lesson.topics[-1].paragraphs.append(block)
        case Figure():
            lesson.topics[-1].figures.append(block)
        case Question():
            lesson.questions.append(block.text)
        case GlossaryEntry():
            lesson.glossary.append(block.term)


def _drop_empty_topics(topics: list[Topic]) -> list[Topic]:
    """Return the topics with text. The others' figures move to the next topic, or the last."""
    kept: list[Topic] = []
    pending_figures: list[Figure] = []
    for topic in topics:
        pending_figures += topic.figures
        if topic.paragraphs:
            kept.append(Topic(topic.title, topic.paragraphs, pending_figures))
            pending_figures = []
    if kept:
        kept[-1].figures += pending_figures
    return kept
