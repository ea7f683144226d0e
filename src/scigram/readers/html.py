"""Read an HTML page as lessons."""

from pathlib import Path

from lxml import etree

from scigram.readers.blocks import Lesson
from scigram.readers.files import read_text
from scigram.readers.outline import build_lessons
from scigram.readers.prose import normalize_prose
from scigram.readers.tree import extract_blocks


def read_lessons(path: Path) -> list[Lesson]:
    page = parse_html(read_text(path))
    blocks = extract_blocks(_find_main_content(page), path)
    # A page's <title> is often the site's name, so a top heading comes first.
    lessons = build_lessons(
        blocks, path, default_title=normalize_prose(page.findtext("head/title") or "")
    )
    for lesson in lessons:
        lesson.subject = _read_subject(page)
    return lessons


def parse_html(text: str) -> etree._Element:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    page = etree.fromstring(text.encode(errors="replace"), parser)
    return etree.Element("html") if page is None else page


def _find_main_content(page: etree._Element) -> etree._Element:
    """Return the page's main content, as far as its markup separates it from boilerplate."""
    main_elements = page.findall(".//main") or page.findall(".//*[@role='main']")
    if len(main_elements) == 1:
        return main_elements[0]
    has_title_below = any(
        next(heading.iterancestors("header"), None) is None for heading in page.iter("h1")
    )
    for header in page.findall("body/header"):
        if has_title_below or header.find(".//h1") is None:
            header.set("hidden", "")
    return page


def _read_subject(page: etree._Element) -> str:
    for meta in page.iter("meta"):
        if meta.get("name", "").lower() in ("subject", "dc.subject", "dcterms.subject"):
            return normalize_prose(meta.get("content", ""))
    return ""
