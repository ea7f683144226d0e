"""Read the lessons of the TQA release. Other JSON may be a table of topics."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scigram.core.errors import UserError
from scigram.readers import topic_table
from scigram.readers.blocks import Block, GlossaryEntry, Heading, Lesson, Paragraph, Question
from scigram.readers.figures import build_figure
from scigram.readers.files import LAYOUT_ERRORS, read_text
from scigram.readers.outline import build_lesson
from scigram.readers.prose import clean_term, normalize_prose
from scigram.readers.tables import parse_json_records

Record = dict[str, Any]

# In order of precedence: a name that contains several is assigned the most restricted split.
_SPLITS = {"test": "test", "val": "val", "validation": "val", "dev": "val", "train": "train"}


def read_lessons(path: Path) -> list[Lesson]:
    records = [record for _, record in parse_json_records(read_text(path), path)]
    if not any(isinstance(record, dict) and "lessonName" in record for record in records):
        return topic_table.read_lessons(path)
    try:
        return [_parse_lesson(record, path) for record in records]
    except LAYOUT_ERRORS as error:
        raise UserError(
            f"{path}: a lesson is not in TQA's layout ({error!r}). Use the release's own file."
        ) from error


def _parse_lesson(record: Record, path: Path) -> Lesson:
    blocks = [
        *_parse_topics(record, path),
        *_parse_diagrams(record, path),
        *_parse_questions(record),
    ]
    lesson = build_lesson(normalize_prose(record["lessonName"]), blocks)
    lesson.split = _infer_split(path)
    return lesson


def _infer_split(path: Path) -> str:
    """Return the split in the name of the file, or else of its directory, or else "train"."""
    stem_words = re.findall("[a-z]+", path.stem.lower())
    directory_name = re.sub("^tqa[-_]", "", path.absolute().parent.name.lower())
    for names in (stem_words, [directory_name]):
        for name, split in _SPLITS.items():
            if name in names:
                return split
    return "train"


def _parse_topics(record: Record, path: Path) -> Iterator[Block]:
    adjuncts = dict(record.get("adjunctTopics") or {})
    yield from (GlossaryEntry(clean_term(term)) for term in adjuncts.pop("Vocabulary", None) or ())
    if introduction := adjuncts.pop("Introduction", None):
        yield from _parse_topic("Introduction", introduction, path)
    for _, topic in sorted(record["topics"].items()):
        yield from _parse_topic(topic.get("topicName") or record["lessonName"], topic, path)
    for name in sorted(adjuncts, key=lambda name: (adjuncts[name].get("orderID") or "", name)):
        yield from _parse_topic(name, adjuncts[name], path)


def _parse_topic(name: str, topic: Record, path: Path) -> Iterator[Block]:
    content = topic.get("content") or {}
    yield Heading(normalize_prose(name), 1)
    text = content.get("text") or ""
    # Numbered questions are run together on one line.
    parts = re.split(r"(?:^|(?<=[.?]) )\d+\. ", text) if text.startswith("1. ") else [text]
    yield from (Paragraph(part) for part in map(normalize_prose, parts) if part)
    for figure in content.get("figures") or ():
        yield build_figure(figure["imagePath"], path, normalize_prose(figure.get("caption") or ""))


def _parse_diagrams(record: Record, path: Path) -> Iterator[Block]:
    for _, diagram in sorted((record.get("instructionalDiagrams") or {}).items()):
        yield build_figure(
            diagram["imagePath"], path, normalize_prose(diagram.get("processedText") or "")
        )


def _parse_questions(record: Record) -> Iterator[Block]:
    for _, group in sorted((record.get("questions") or {}).items()):
        for _, question in sorted(group.items()):
            choices = [choice for _, choice in sorted(question.get("answerChoices", {}).items())]
            parts = [question["beingAsked"], *choices]
            yield Question("\n".join(normalize_prose(part["processedText"]) for part in parts))
