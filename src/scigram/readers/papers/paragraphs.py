"""Convert the passages of a paper's body text into headings and complete paragraphs."""

import re
from dataclasses import dataclass

from scigram.readers.papers.body import CITED_SENTENCE_END, BodyText
from scigram.readers.papers.elements import Element, normalize_text
from scigram.readers.papers.headings import is_end_of_references, is_heading
from scigram.readers.papers.labels import CONTINUATION_NOTE
from scigram.readers.papers.sections import REFERENCES, is_section_heading, strip_heading_number
from scigram.readers.pdf import layout
from scigram.readers.pdf.layout import FONT_SIZE_TOLERANCE, Passage
from scigram.readers.pdf.lines import Line
from scigram.readers.prose import BULLET

_MIN_NOTE_WORDS = 8  # shorter text in a small font is a label, an address or a formula


def join_line_text(lines: list[Line], words: set[str]) -> str:
    return normalize_text(
        "".join(span.text for span in layout.join_line_spans(Passage(lines), words))
    )


def _is_main_text_heading(heading: str) -> bool:
    is_abstract = strip_heading_number(heading).lower() in ("abstract", "summary")
    return not is_abstract and (is_section_heading(heading) or heading.startswith(("1", "I.")))


@dataclass
class ParagraphBuilder:
    body: BodyText
    words: set[str]

    def build_elements(self, items: list[Passage | Element]) -> list[Element]:
        elements = []
        is_front_matter = True  # until the first section after the abstract
        references: Passage | None = None
        for item in self._merge_split_paragraphs(items):
            if isinstance(item, Element):
                elements.append(item)
                continue
            text = join_line_text(item.lines, self.words)
            if is_heading(item, self.body) and (
                not references or is_end_of_references(item, references)
            ):
                references = item if REFERENCES.fullmatch(strip_heading_number(text)) else None
                is_front_matter = is_front_matter and not _is_main_text_heading(text)
                elements.append(Element("heading", item.page + 1, text))
            elif self._is_content(item, text, is_front_matter):
                elements.append(Element("text", item.page + 1, text))
        return elements

    def _merge_split_paragraphs(self, items: list[Passage | Element]) -> list[Passage | Element]:
        """Return `items` with paragraphs merged across formulas, figures, footnotes and columns."""
        merged: list[Passage | Element] = []
        last: Passage | None = None
        for item in items:
            if isinstance(item, Passage) and is_heading(item, self.body):
                last = None
            elif isinstance(item, Passage) and self.body.has_body_size(item):
                if last and self._is_continuation(last, item):
                    last.lines += item.lines
                    continue
                last = item
            merged.append(item)
        return merged

    def _is_continuation(self, unfinished: Passage, passage: Passage) -> bool:
        last, first = unfinished.lines[-1], passage.lines[0]
        has_ended = CITED_SENTENCE_END.search(last.text.strip())
        is_full_width = self.body.is_at_column_end(last.box)
        if first.text[0].islower() and not BULLET.match(first.text):
            return True
        if not has_ended:
            is_unfinished = is_full_width or len(unfinished.text.split()) > _MIN_NOTE_WORDS
            return is_unfinished and (is_full_width or not BULLET.match(first.text))
        is_new_column = first.page != last.page or first.box.top < last.box.top
        is_opening = first.spans[0].mark == "bold" or BULLET.match(first.text)
        return (
            is_new_column
            and is_full_width
            and self.body.is_at_column_start(first.box)
            and not is_opening
        )

    def _is_content(self, passage: Passage, text: str, may_be_abstract: bool) -> bool:
        """Return True if `passage` is content. Small text on the first page is usually metadata."""
        word_count = len(re.findall(r"[^\W\d]{2,}", text))
        if passage.size >= self.body.size - FONT_SIZE_TOLERANCE:
            return word_count > 1 and not CONTINUATION_NOTE.fullmatch(text)
        if passage.page == 0:
            is_long = word_count > 4 * _MIN_NOTE_WORDS or passage.lines[0].spans[0].mark == "bold"
            return may_be_abstract and is_long
        return word_count >= _MIN_NOTE_WORDS
