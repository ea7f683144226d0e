"""Read a table with one topic per row."""

from itertools import groupby
from pathlib import Path

from scigram.readers.blocks import Block, Heading, Lesson
from scigram.readers.files import UnexpectedContentError
from scigram.readers.markdown import parse_markdown_blocks
from scigram.readers.options import OPTION_COLUMN
from scigram.readers.outline import build_lesson
from scigram.readers.prose import normalize_prose
from scigram.readers.questions import QUESTION_COLUMNS
from scigram.readers.tables import Row, normalize_column_names, read_rows

_COLUMNS = {
    "text": r"content|body|passage|paragraph|(topic|lesson|section)_(text|content)",
    "title": r"topic|heading|name|section|(topic|section)_?(title|name)",
    "lesson": r"chapter|unit|(lesson|chapter)_?(title|name)",
    "subject": r"field|discipline|course",
}
# Rows of questions, figures or passages for a test have a text column too.
_NON_TOPIC_COLUMNS = {"answer", "options", "choices", "caption", "alt"}


def read_lessons(path: Path) -> list[Lesson]:
    rows = read_rows(path, _COLUMNS, required={"text"})
    if _is_question_table(rows):
        raise UnexpectedContentError(
            f"{path}: is a table of questions. Give it as `benchmark` or `train_questions`, "
            "or remove its question, options and answer columns to read it as topics."
        )
    header = set(rows[0].cells) if rows else set()
    non_topic_columns = _NON_TOPIC_COLUMNS & header
    if non_topic_columns and "title" not in header:
        raise UnexpectedContentError(
            f"{path}: has the column {min(non_topic_columns)} and no title, so it is not a "
            "table of topics. Give a table with the columns title and text."
        )
    lessons = []
    for (name, subject), group in groupby(rows, key=_get_lesson_and_subject):
        title = name or path.stem
        lesson = build_lesson(
            title, [block for row in group for block in _parse_row_blocks(row, title, path)]
        )
        lesson.subject = subject
        lessons.append(lesson)
    return lessons


def _is_question_table(rows: list[Row]) -> bool:
    """Return True if the table has at least two of a question, options and an answer."""
    header = list({name: None for row in rows for name in row.cells})
    names = set(normalize_column_names(header, QUESTION_COLUMNS))
    has_question = not names.isdisjoint({"question", "query", "prompt"})
    has_options = "options" in names or sum(bool(OPTION_COLUMN.fullmatch(n)) for n in names) > 1
    has_answer = not names.isdisjoint({"answer", "answers", "reference_answer", "label"})
    return has_question + has_options + has_answer >= 2


def _get_lesson_and_subject(row: Row) -> tuple[str, str]:
    return normalize_prose(row.get_text("lesson")), normalize_prose(row.get_text("subject"))


def _parse_row_blocks(row: Row, lesson_title: str, path: Path) -> list[Block]:
    text = row.cells.get("text")
    text = "\n\n".join(map(str, text)) if isinstance(text, list) else row.get_text("text")
    return [
        Heading(normalize_prose(row.get_text("title")) or lesson_title, 0),
        *parse_markdown_blocks(text, path),
    ]
