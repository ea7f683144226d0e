"""Read an OpenStax CNXML module."""

from pathlib import Path

from lxml import etree

from scigram.readers.blocks import Lesson
from scigram.readers.files import UnexpectedContentError, read_xml
from scigram.readers.outline import build_lesson
from scigram.readers.prose import normalize_prose
from scigram.readers.roles import get_tag
from scigram.readers.tree import extract_blocks


def read_lessons(path: Path) -> list[Lesson]:
    """Return the module at `path` as one lesson."""
    root = read_xml(path)
    if get_tag(root) != "document" or root.find("{*}content") is None:
        raise UnexpectedContentError(
            f"{path}: is XML but not a CNXML module. Give a module, or the book's directory."
        )
    title = (
        _find_element_text(root, "{*}title")
        or _find_element_text(root, "{*}metadata/{*}title")
        or path.stem
    )
    lesson = build_lesson(title, extract_blocks(root, path))
    lesson.subject = _find_element_text(root, "{*}metadata//{*}subject")
    return [lesson]


def _find_element_text(root: etree._Element, element_path: str) -> str:
    element = root.find(element_path)
    return "" if element is None else normalize_prose("".join(map(str, element.itertext())))
