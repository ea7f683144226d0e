"""Assign a paper's elements to sections, by the text of their headings."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from scigram.readers.papers.elements import Element

SECTION_NUMBER = re.compile(r"(?:\d{1,2}|[A-Z]|[IVX]+)(?:\.\d{1,2})*\.?\s+(?:\|\s+)?(?=\w)")
REFERENCES = re.compile(
    r"((supplementary|supplemental|methods) )?references?( and notes| cited| list)?"
    r"|bibliography|(literature|works) cited|notes and references",
    re.I,
)
APPENDIX = re.compile(r"appendi(x|ces)\b|supplementa(ry|l)\b|supporting information", re.I)
_RUN_IN_ABSTRACT = re.compile(r"(?:Abstract|ABSTRACT)(?:\s*[.:—–-]\s*|\s+(?=[A-Z]))")
_ABSTRACT_WORDS = 40  # more than a title, an address or a line of keywords has
_STANDARD_SECTION = re.compile(
    r"abstract|summary|introduction|background|related work|(materials and |online )?methods?"
    r"|methodology|experiments|results( and discussion)?|discussion|conclusions?|limitations"
    r"|acknowledge?ments?",
    re.I,
)


def strip_heading_number(heading: str) -> str:
    """Return `heading` without its section number."""
    number = SECTION_NUMBER.match(heading)
    name = heading[number.end() :] if number else heading
    is_letter_spaced = re.fullmatch(r"(\w ){4,}\w", heading)
    return heading.replace(" ", "") if is_letter_spaced else name.strip(" .:■")


def assign_sections(elements: list[Element]) -> list[Element]:
    """Return `elements` with `section` set, without the title block and the references."""
    assigned = []
    section = ""
    for element in _drop_title_block(list(_insert_abstract_heading(elements))):
        if element.kind == "heading":
            section = element.text
        elif not REFERENCES.fullmatch(strip_heading_number(section)):
            assigned.append(replace(element, section=section or "Abstract"))
        elif element.kind != "text":  # a figure or table that is placed after the references
            assigned.append(replace(element, section=assigned[-1].section if assigned else ""))
    return assigned


def _insert_abstract_heading(elements: Iterable[Element]) -> Iterator[Element]:
    for element in elements:
        is_early = element.page <= 3
        run_in = is_early and element.kind == "text" and _RUN_IN_ABSTRACT.match(element.text)
        if run_in:
            yield Element("heading", element.page, "Abstract")
            yield replace(element, text=element.text[run_in.end() :])
        elif element.kind == "heading" and strip_heading_number(element.text).lower() == "abstract":
            yield replace(element, text="Abstract")
        else:
            yield element


def _drop_title_block(elements: list[Element]) -> list[Element]:
    """Return `elements` from the abstract, or else from the first paragraph or its heading."""
    texts = [
        (index, element)
        for index, element in enumerate(elements)
        if element.kind in ("heading", "text")
    ]
    start = next(
        (index for index, element in texts if element.text == "Abstract" and element.page <= 3),
        None,
    )
    if start is None:
        start = next((index for index, element in texts if _is_paragraph(element.text)), 0)
        above = [
            (index, element)
            for index, element in texts
            if index < start and element.kind == "heading"
        ]
        start = next((index for index, element in above if is_section_heading(element.text)), start)
    return [
        element for element in elements[:start] if element.kind in ("figure", "table")
    ] + elements[start:]


def _is_paragraph(text: str) -> bool:
    """Return True if `text` has many lower-case words, unlike a list of authors or addresses."""
    return sum(word.islower() for word in text.split()) > 0.7 * _ABSTRACT_WORDS


def is_section_heading(text: str) -> bool:
    """Return True if `text` is a standard section heading, such as "Methods"."""
    name = strip_heading_number(text)
    is_standard = _STANDARD_SECTION.fullmatch(name) or REFERENCES.fullmatch(name)
    return bool(is_standard) and name[0].isupper()
