"""Read a textbook, given as a file or a directory, into tables."""

import logging
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from scigram.core.errors import UserError
from scigram.core.limits import build_depth_error
from scigram.readers.auxiliary_files import find_auxiliary_kind, is_assessment_file
from scigram.readers.blocks import Figure, Lesson, Topic
from scigram.readers.directories import (
    FORMATS,
    READERS,
    find_unsupported_documents,
    infer_directory_subjects,
    list_curriculum_files,
)
from scigram.readers.files import UnexpectedContentError
from scigram.readers.key_terms import find_term_occurrences, normalize_for_search

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Curriculum:
    topics: pd.DataFrame  # topic_id, lesson, title, subject, text, source
    key_terms: pd.DataFrame  # topic_id, term, origin
    figures: pd.DataFrame  # topic_id, url, caption, alt, data, citations
    questions: pd.DataFrame  # source, lesson, text, split
    exercises: pd.DataFrame  # url, data, question, options, answer_text
    tables: pd.DataFrame  # topic_id, caption, rows


@dataclass(frozen=True)
class _IndexedLesson:
    """A lesson with its source path and its topics by `topic_id`."""

    lesson: Lesson
    source: Path
    topics: dict[int, Topic]


def read_curriculum(path: Path, other_inputs: Collection[Path] = ()) -> Curriculum:
    """Return the tables of the book at `path`. The resolved `other_inputs` are not read."""
    for file in find_unsupported_documents(path, other_inputs):
        logger.warning(
            "Skipped a file of an unsupported type: %s. Save it as HTML or Markdown.", file
        )
    lessons = list(_read_lessons(path, other_inputs))
    if not any(indexed.topics for indexed in lessons):
        raise UserError(
            f"{path}: contains no lesson text. Give a file or a directory of {FORMATS}."
        )
    name = path.resolve().name if path.is_dir() else path.stem
    return Curriculum(
        topics=_build_topics_table(lessons, name),
        key_terms=_build_key_terms_table(lessons),
        figures=_build_figures_table(lessons),
        questions=_build_questions_table(lessons),
        exercises=_build_exercises_table(lessons),
        tables=_build_tables_table(lessons),
    )


def _read_lessons(path: Path, other_inputs: Collection[Path]) -> Iterator[_IndexedLesson]:
    topic_ids = count()
    for file in list_curriculum_files(path, other_inputs):
        if file != path and is_assessment_file(file):
            logger.warning(
                "Skipped a file whose name indicates a test, an answer key or a teacher's notes: "
                "%s. Rename it if it is a lesson.",
                file,
            )
            continue
        reader = import_module(f"scigram.readers.{READERS[file.suffix.lower()]}")
        try:
            lessons: list[Lesson] = reader.read_lessons(file)
        except UnexpectedContentError as reason:
            if file == path:
                raise
            logger.info("Skipped a file without lessons: %s", reason.message)
            continue
        except RecursionError:  # deeply nested braces in a formula, which only its parser detects
            raise build_depth_error(file) from None
        kind = None if file == path else find_auxiliary_kind(file, lessons)
        if kind:
            logger.info("Skipped a file of %s: %s. Rename it if it is a lesson.", kind, file)
            continue
        source = Path(file.name) if file == path else file.relative_to(path)
        for lesson in lessons:
            yield _IndexedLesson(
                lesson, source, {next(topic_ids): topic for topic in lesson.topics}
            )


def _build_topics_table(lessons: list[_IndexedLesson], default_subject: str) -> pd.DataFrame:
    subjects = infer_directory_subjects([indexed.source for indexed in lessons if indexed.topics])
    rows = []
    for indexed in lessons:
        lesson, source = indexed.lesson, indexed.source
        subject = lesson.subject or subjects.get(source, default_subject)
        rows += [
            (topic_id, lesson.title, topic.title, subject, topic.text, source.as_posix())
            for topic_id, topic in indexed.topics.items()
        ]
    return _build_table(rows, "topic_id", "lesson", "title", "subject", "text", "source")


def _build_key_terms_table(lessons: list[_IndexedLesson]) -> pd.DataFrame:
    topics = {i: topic for indexed in lessons for i, topic in indexed.topics.items()}
    texts = {topic_id: normalize_for_search(topic.text) for topic_id, topic in topics.items()}
    rows = [
        (topic_id, term, "marked")
        for topic_id, topic in topics.items()
        for paragraph in topic.paragraphs
        for term in paragraph.terms
    ]
    for indexed in lessons:
        if indexed.lesson.glossary:
            scope_texts = {
                i: texts[i] for i in indexed.topics or _find_glossary_topic_ids(indexed, lessons)
            }
            rows += [
                (*occurrence, "glossary")
                for occurrence in find_term_occurrences(indexed.lesson.glossary, scope_texts)
            ]
    return _build_table(
        sorted(dict.fromkeys(rows), key=lambda row: row[0]), "topic_id", "term", "origin"
    )


def _find_glossary_topic_ids(glossary: _IndexedLesson, lessons: list[_IndexedLesson]) -> list[int]:
    """Return the topic ids of a standalone glossary's file, or else of its nearest directory."""
    for scope in (glossary.source, *glossary.source.parents):
        in_scope = [indexed for indexed in lessons if indexed.source.is_relative_to(scope)]
        topic_ids = [topic_id for indexed in in_scope for topic_id in indexed.topics]
        if topic_ids:
            return topic_ids
    return []


def _iterate_figures(lessons: list[_IndexedLesson]) -> Iterator[tuple[int, Figure]]:
    """Yield each figure with its `topic_id`. A lesson without topics takes the previous one."""
    topic_id = 0
    for indexed in lessons:
        for topic_id, topic in indexed.topics.items():
            yield from ((topic_id, figure) for figure in dict.fromkeys(topic.figures))
        yield from ((topic_id, figure) for figure in indexed.lesson.figures)


def _build_figures_table(lessons: list[_IndexedLesson]) -> pd.DataFrame:
    rows = [
        (topic_id, f.url, f.caption, f.alt, f.data, list(f.citations), f.drawing)
        for topic_id, f in _iterate_figures(lessons)
    ]
    return _build_table(rows, "topic_id", "url", "caption", "alt", "data", "citations", "drawing")


def _build_exercises_table(lessons: list[_IndexedLesson]) -> pd.DataFrame:
    exercises = {
        (figure.url, exercise): figure.data
        for _, figure in _iterate_figures(lessons)
        for exercise in figure.exercises
    }
    rows = [
        (url, data, exercise.question, list(exercise.options), exercise.answer)
        for (url, exercise), data in exercises.items()
    ]
    return _build_table(rows, "url", "data", "question", "options", "answer_text")


def _build_questions_table(lessons: list[_IndexedLesson]) -> pd.DataFrame:
    rows = [
        (indexed.source.as_posix(), indexed.lesson.title, text, indexed.lesson.split)
        for indexed in lessons
        if indexed.lesson.split != "test"
        for text in indexed.lesson.questions
    ]
    return _build_table(rows, "source", "lesson", "text", "split")


def _build_tables_table(lessons: list[_IndexedLesson]) -> pd.DataFrame:
    rows = [
        (topic_id, table.caption, list(map(list, table.rows)))
        for indexed in lessons
        for topic_id, topic in indexed.topics.items()
        for paragraph in topic.paragraphs
        for table in paragraph.tables
    ]
    return _build_table(rows, "topic_id", "caption", "rows")


def _build_table(rows: list[Any], *columns: str) -> pd.DataFrame:
    dtypes = {
        "topic_id": "int64",
        **dict.fromkeys(["data", "rows", "citations", "options"], "object"),
    }
    frame = pd.DataFrame(rows, columns=list(columns), dtype=object)
    return frame.astype({column: dtypes.get(column, "str") for column in columns})
