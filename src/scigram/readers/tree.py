"""Convert an HTML or CNXML tree into blocks. The two differ mainly in tag names."""

import re
import sys
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import cast

from lxml.etree import _Element

from scigram.core.limits import MAX_HTML_DEPTH, check_depth
from scigram.readers.blocks import Block, Figure, Heading, Label, Paragraph, Question, Table
from scigram.readers.citations import attach_citations
from scigram.readers.exercises import attach_exercises
from scigram.readers.figure_links import FigureResolver
from scigram.readers.figures import (
    attach_adjacent_captions,
    attach_cell_caption,
    build_figure,
    is_boilerplate_image,
)
from scigram.readers.formulas import convert_mathml_to_text, convert_tex_to_text
from scigram.readers.prose import (
    Mark,
    Span,
    build_block,
    build_reference_placeholder,
    normalize_prose,
    strip_bullet,
)
from scigram.readers.roles import Role, classify_element, get_class_names, get_tag
from scigram.readers.sections import filter_blocks_by_role

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCK_TAGS = {
    *("p", "para", "div", "section", "article", "main", "header", "aside", "blockquote", "quote"),
    *("center", "pre", "hr", "note", "figure", "details", "summary", "ul", "ol", "list", "li"),
    *("item", "dl", "dt", "definition", "table", "tr", "row", "td", "th", "entry"),
}
_MARKS: dict[str, Mark] = {
    **dict.fromkeys(("term", "dfn", "dt"), "term"),
    **dict.fromkeys(("b", "strong"), "bold"),
    **dict.fromkeys(("a", "link"), "link"),
}
_CAPTIONS = {"figcaption", "caption", "wp-caption-text", "thumbcaption", "os-caption-container"}
_FIGURES = {"figure", "subfigure", "wp-caption", "thumb", "os-figure"}
_REFERENCE_NOUNS = {"figure", "table", "equation", "example", "exercise", "section", "note"}
_MAX_CELL_LENGTH = 300  # longer cells indicate a layout table

# The traversal uses up to 8 stack frames per level of the tree.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 8 * MAX_HTML_DEPTH))


def extract_blocks(root: _Element, page: Path) -> list[Block]:
    check_depth(root.getroottree().getroot(), iter, page, MAX_HTML_DEPTH)
    visitor = _BlockVisitor(root, page)
    blocks = attach_adjacent_captions(visitor.collect_blocks(root))
    resolver = FigureResolver(root, visitor.collect_blocks)
    return attach_exercises(attach_citations(blocks, resolver), resolver)


def _get_tag_and_class_names(element: _Element) -> set[str]:
    return {get_tag(element), *get_class_names(element)}


class _BlockVisitor:
    def __init__(self, root: _Element, page: Path) -> None:
        self.root, self.page = root, page
        self.blocks: list[Block] = []
        self.spans: list[Span] = []
        self.depth = 0

    def collect_blocks(self, element: _Element) -> list[Block]:
        """Return the blocks inside `element`, leaving the current paragraph unchanged."""
        outer = self.blocks, self.spans
        self.blocks, self.spans = [], []
        self._visit_children(element, "")
        self._end_paragraph()
        inner = self.blocks
        self.blocks, self.spans = outer
        return inner

    def _collect_text(self, element: _Element) -> str:
        return " ".join(
            getattr(block, "text", "") for block in self.collect_blocks(element)
        ).strip()

    def _visit_children(self, element: _Element, mark: Mark) -> None:
        self._append_span(element.text, mark)
        for child in element:
            self._visit_element(child, mark)
            self._append_span(child.tail, mark)

    def _append_span(self, text: str | None, mark: Mark = "") -> None:
        if text:
            self.spans.append(Span(text, mark))

    def _end_paragraph(self) -> None:
        block = build_block(self.spans, self.depth) if self.spans else None
        if isinstance(block, Paragraph) and block.text[0] in "•·":  # a word processor's list
            block = replace(block, text=strip_bullet(block.text), depth=self.depth or 1)
        if block:
            self.blocks.append(block)
        self.spans = []

    def _visit_element(self, element: _Element, mark: Mark) -> None:
        role = classify_element(element)
        if role is Role.HIDDEN or _is_caption(element):
            return
        if role is not Role.PROSE and get_tag(element) not in _HEADINGS:
            self._end_paragraph()
            self.blocks += filter_blocks_by_role(role, self.collect_blocks(element))
        elif not self._visit_special_element(element, mark):
            self._visit_container(element, _get_mark(element) or mark)

    def _visit_special_element(self, element: _Element, mark: Mark) -> bool:
        """Visit `element` and return True if it has a handler; return False for a container."""
        tag, kinds = get_tag(element), _get_tag_and_class_names(element)
        if tag in _HEADINGS or tag == "title" or element.get("data-type") == "title":
            self._visit_title(element)
        elif tag in ("img", "image"):
            self._visit_image(element)
        elif "math" in kinds:
            self._visit_formula(element)
        elif tag in ("br", "newline"):
            self._visit_line_break(element)
        elif tag == "sup":
            self._visit_superscript(element, mark)
        elif tag in ("dd", "meaning"):
            self._visit_definition(element)
        elif tag in ("tr", "row") and _is_data_row(element):
            self._visit_table_row(element)
        elif _is_empty_reference(element):
            self._append_span(build_reference_placeholder(self._infer_reference_noun(element)))
        else:
            return False
        return True

    def _visit_container(self, element: _Element, mark: Mark) -> None:
        tag = get_tag(element)
        if tag not in _BLOCK_TAGS:
            return self._visit_children(element, mark)
        self._end_paragraph()
        self.depth += tag in ("li", "item")
        self._visit_children(element, mark)
        if tag != "dt":  # its definition follows in the same paragraph
            self._end_paragraph()
        self.depth -= tag in ("li", "item")
        if tag == "table":
            self._attach_table(element)

    def _attach_table(self, element: _Element) -> None:
        """Attach the cells of a data table to the last paragraph, whose text is unchanged."""
        rows = [row for row in element.iter() if get_tag(row) in ("tr", "row")]
        indexes = reversed(range(len(self.blocks)))
        index = next((i for i in indexes if isinstance(self.blocks[i], Paragraph)), None)
        if index is None or len(rows) < 2 or not all(map(_is_data_row, rows)):
            return
        cells = (tuple(self._collect_text(cell) for cell in row if get_tag(cell)) for row in rows)
        captions = [child for child in element if _is_caption(child) or get_tag(child) == "title"]
        table = Table(tuple(cells), self._collect_text(captions[0]) if captions else "")
        paragraph = cast(Paragraph, self.blocks[index])
        self.blocks[index] = replace(paragraph, tables=(*paragraph.tables, table))

    def _visit_title(self, element: _Element) -> None:
        """Append a heading for a section's title. Titles of callouts and lists are dropped."""
        self._end_paragraph()
        level = _HEADINGS.get(get_tag(element))
        ancestor_tags = [get_tag(ancestor) for ancestor in element.iterancestors()]
        if not level and ancestor_tags[0] == "section":
            level = ancestor_tags.count("section") + 1
        text = self._collect_text(element) if level else ""
        if level and text:
            self.blocks.append(Heading(text, level))

    def _visit_image(self, image: _Element) -> None:
        url = image.get("data-src") or image.get("src", "")
        caption = self._find_caption(image)
        if not url or image.get("for") == "pdf":  # CNXML's second copy, for print
            return
        if caption or not is_boilerplate_image(image, url):
            parent = image.getparent()
            alt = image.get("alt") or ("" if parent is None else parent.get("alt", ""))
            self.blocks.append(build_figure(url, self.page, caption, normalize_prose(alt)))

    def _find_caption(self, image: _Element) -> str:
        if any(map(_is_caption, image.iterancestors())):  # an inline image inside a caption
            return ""
        containers = [
            ancestor
            for ancestor in image.iterancestors()
            if _get_tag_and_class_names(ancestor) & _FIGURES
        ]
        captions = [
            child for container in reversed(containers) for child in container if _is_caption(child)
        ]
        return " ".join(map(self._collect_text, captions)).strip() or normalize_prose(
            image.get("caption") or image.get("title", "")
        )

    def _visit_formula(self, element: _Element) -> None:
        is_mathml = get_tag(element) == "math"
        tex = re.sub(r"^\s*\\[(\[]|\\[)\]]\s*$", "", element.text or "")
        formula = convert_mathml_to_text(element) if is_mathml else convert_tex_to_text(tex)
        last = self.blocks[-1] if self.blocks else None
        is_display = not (element.tail or "").strip() and not any(
            span.text.strip() for span in self.spans
        )
        if is_display and isinstance(last, Paragraph) and last.text[-1] not in ".?!":
            # A display formula completes the preceding sentence.
            self.blocks[-1] = replace(last, text=normalize_prose(f"{last.text} {formula}"))
        else:
            self._append_span(formula, "formula")

    def _visit_line_break(self, element: _Element) -> None:
        """End the paragraph after a sentence or a bold line; otherwise append a space."""
        visible_spans = [span for span in self.spans if span.text.strip()]
        if visible_spans and (
            visible_spans[-1].text.rstrip()[-1] in ".?!" or visible_spans[-1].mark == "bold"
        ):
            self._end_paragraph()
        self._append_span(" ")

    def _visit_superscript(self, element: _Element, mark: Mark) -> None:
        is_footnote = any(get_tag(inner) == "a" for inner in element.iter())
        text = "" if is_footnote else "".join(map(str, element.itertext())).strip()
        self._append_span(text if re.fullmatch(r"st|nd|rd|th|[®™°]|", text) else f"^{text}", mark)

    def _visit_definition(self, element: _Element) -> None:
        self._append_span(": " if any(span.text.strip() for span in self.spans) else "")
        blocks = self.collect_blocks(element)
        self._append_span(" ".join(getattr(block, "text", "") for block in blocks))
        self._end_paragraph()
        self.blocks += [block for block in blocks if isinstance(block, Figure)]

    def _visit_table_row(self, row: _Element) -> None:
        self._end_paragraph()
        cell_blocks = (self.collect_blocks(cell) for cell in row if get_tag(cell))
        blocks = [block for cell in cell_blocks for block in attach_cell_caption(cell)]
        self.blocks += [block for block in blocks if isinstance(block, Figure | Question)]
        cells = [block for block in blocks if not isinstance(block, Figure | Question)]
        text = "; ".join(getattr(cell, "text", "") for cell in cells)
        terms = tuple(term for cell in cells for term in getattr(cell, "terms", ()))
        is_header = all(get_tag(cell) == "th" for cell in row) or all(
            isinstance(cell, Label) for cell in cells
        )
        if not is_header and sum(map(str.isalpha, text)) > len(text) / 2:  # not mostly numbers
            self.blocks.append(Paragraph(text, terms, self.depth + 1))

    def _infer_reference_noun(self, link: _Element) -> str:
        target = link.get("target-id") or link.get("href", "").rpartition("#")[2]
        tag = self._tags_by_id.get(target, "")
        if tag in _REFERENCE_NOUNS:
            return tag
        return "figure" if re.search("fig|OSC_", target, re.I) else "text"

    @cached_property
    def _tags_by_id(self) -> dict[str, str]:
        return {
            element.get("id", ""): get_tag(element)
            for element in self.root.iter()
            if get_tag(element)
        }


def _get_mark(element: _Element) -> Mark:
    names = get_class_names(element)
    if "no-emphasis" in names:  # OpenStax's index entries: people and places
        return ""
    if {"term", "keyterm", "key-term", "glossterm"} & set(names):
        return "term"
    if get_tag(element) == "a" and "href" not in element.attrib:
        return ""
    return "bold" if element.get("effect") == "bold" else _MARKS.get(get_tag(element), "")


def _is_caption(element: _Element) -> bool:
    return bool(get_tag(element) and _get_tag_and_class_names(element) & _CAPTIONS)


def _is_empty_reference(element: _Element) -> bool:
    if get_tag(element) == "link":
        has_target = element.get("target-id") or element.get("document")
        return bool(has_target) and len(element) == 0 and not (element.text or "").strip()
    return get_tag(element) == "a" and element.text == "[link]"


def _is_data_row(row: _Element) -> bool:
    if any(get_tag(inner) in (*_HEADINGS, "table") for inner in row.iterdescendants()):
        return False
    texts = (" ".join("".join(map(str, cell.itertext())).split()) for cell in row if get_tag(cell))
    return all(len(text) <= _MAX_CELL_LENGTH for text in texts)
