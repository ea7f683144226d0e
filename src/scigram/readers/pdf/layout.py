"""Sort a PDF's lines in reading order and group them into passages."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from scigram.images.bounding_box import BoundingBox, compute_enclosing_box
from scigram.readers.hyphens import build_vocabulary, is_compound
from scigram.readers.pdf.lines import Line
from scigram.readers.pdf.pages import Page
from scigram.readers.prose import BULLET, CAPTION, SENTENCE_END, Span

FONT_SIZE_TOLERANCE = 0.6  # points
MARGIN_FRACTION = 0.12  # of the page's height
_PAGE_NUMBER = re.compile(r"[-– ]*(page )?(\d+|[ivx]+)( ?(of|/) ?\d+)?[-– ]*", re.IGNORECASE)


@dataclass
class Passage:
    """The lines of one paragraph, heading, caption or list item."""

    lines: list[Line]

    @property
    def text(self) -> str:
        return " ".join(line.text.strip() for line in self.lines)

    @property
    def size(self) -> float:
        return self.lines[0].size

    @property
    def page(self) -> int:
        return self.lines[0].page

    @property
    def box(self) -> BoundingBox:
        return compute_enclosing_box(line.box for line in self.lines if line.page == self.page)

    @property
    def is_bold(self) -> bool:
        return all(map(_is_bold, self.lines))


def extract_passages(pages: list[Page]) -> list[list[Passage]]:
    """Return each page's passages in reading order, without running headers and page numbers."""
    font_size = estimate_body_font_size(pages)
    ordered = [
        sort_in_reading_order([line for line in page.lines if line not in headers])
        for page, headers in zip(pages, find_running_headers(pages, font_size), strict=True)
    ]
    leading = estimate_leading(ordered, font_size)
    return [group_into_passages(lines, leading) for lines in ordered]


def estimate_body_font_size(pages: list[Page]) -> float:
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page.lines):
        sizes[line.size] += len(line.text)
    return sizes.most_common(1)[0][0]


def collect_page_words(pages: list[Page]) -> set[str]:
    return build_vocabulary(" ".join(line.text for page in pages for line in page.lines))


def join_line_spans(passage: Passage, words: set[str]) -> list[Span]:
    """Return the spans of all lines in `passage`, with words dehyphenated at line breaks."""
    spans = list(passage.lines[0].spans)
    for above, line in pairwise(passage.lines):
        last = spans.pop()
        start = re.search(r"(\w+)[-‐]$", above.text.rstrip())
        end = re.match(r"\w*", line.text)
        if not (start and end):
            text = f"{last.text} "
        elif is_compound(start[1], end[0], words):
            text = last.text.rstrip()
        else:
            text = last.text.rstrip()[:-1]
        spans += [Span(text, last.mark), *line.spans]
    return spans


def find_running_headers(pages: list[Page], font_size: float) -> list[set[Line]]:
    """Return each page's page numbers, repeated margin lines, and lines on their baselines."""
    margins = [
        {_compute_line_signature(line, font_size): line for line in _find_margin_lines(page)}
        for page in pages
    ]
    header_lines = []
    for index, page in enumerate(pages):
        nearby = margins[max(index - 2, 0) : index] + margins[index + 1 : index + 3]
        baselines = [
            line.box.bottom
            for signature, line in margins[index].items()
            if any(signature in other for other in nearby) or _PAGE_NUMBER.fullmatch(line.text)
        ]
        header_lines.append(
            {
                line
                for line in page.lines
                if any(abs(line.box.bottom - baseline) <= 2 for baseline in baselines)
            }
        )
    return header_lines


def _find_margin_lines(page: Page) -> list[Line]:
    margin = MARGIN_FRACTION * page.box.height
    outer = (line for line in page.lines if not margin < line.box.bottom < page.box.height - margin)
    return [line for line in outer if not CAPTION.match(line.text)]


def _compute_line_signature(line: Line, font_size: float) -> tuple[str, int]:
    # Keep digits in a large font: "Chapter 2" has the same position as "Chapter 1".
    text = line.text if line.size > 1.15 * font_size else re.sub(r"\d+", "#", line.text)
    return text.strip(), round(line.box.bottom / 4)


def sort_in_reading_order(lines: list[Line]) -> list[Line]:
    """Return `lines` in the order of a recursive XY-cut: by columns, or else by rows."""
    parts = _split_columns(lines)
    if len(parts) < 2:
        parts = []
        for row in _split_at_gaps(lines, "top", "bottom"):
            if parts and len(_split_columns(parts[-1] + row)) > 1:
                parts[-1] += row
            else:
                parts.append(row)
    if len(parts) < 2:
        return sorted(lines, key=lambda line: (round(line.box.bottom), line.box.left))
    return [line for part in parts for line in sort_in_reading_order(part)]


def _split_columns(lines: list[Line]) -> list[list[Line]]:
    return _split_at_gaps(lines, "left", "right")


def _split_at_gaps(lines: list[Line], start: str, end: str) -> list[list[Line]]:
    """Return the groups of `lines` that gaps separate along the axis from `start` to `end`."""
    parts: list[list[Line]] = []
    extent = float("-inf")
    for line in sorted(lines, key=lambda line: getattr(line.box, start)):
        if getattr(line.box, start) > extent:
            parts.append([])
        parts[-1].append(line)
        extent = max(extent, getattr(line.box, end))
    return parts


def estimate_leading(pages: list[list[Line]], font_size: float) -> float:
    """Return the most common line spacing within a paragraph, in font sizes."""
    spacing_counts = Counter(
        round((below.box.bottom - above.box.bottom) / font_size, 1)
        for lines in pages
        for above, below in pairwise(lines)
        if above.size == below.size == font_size and below.text[0].islower()
    )
    return max(spacing_counts.most_common(1)[0][0], 1.1) if spacing_counts else 1.2


def group_into_passages(lines: list[Line], leading: float) -> list[Passage]:
    grouped: list[Passage] = []
    for line in lines:
        if grouped and _is_continuation(grouped[-1], line, leading):
            grouped[-1].lines.append(line)
        else:
            grouped.append(Passage([line]))
    return grouped


def _is_continuation(passage: Passage, line: Line, leading: float) -> bool:
    above = passage.lines[-1]
    spacing = (line.box.bottom - above.box.bottom) / max(line.size, 1)
    if abs(line.size - above.size) > FONT_SIZE_TOLERANCE or not -0.5 < spacing < 1.25 * leading:
        return False
    if BULLET.match(line.text) or (
        spacing > 0.5 and not above.box.has_horizontal_overlap(line.box)
    ):
        return False
    if spacing < 0.5 or (passage.is_bold and _is_bold(line)) or CAPTION.match(passage.text):
        return True
    is_short = above.box.right < max(passage.box.right, line.box.right) - 5 * line.size
    is_indented = line.box.left > above.box.left + 0.7 * line.size
    if line.text[0].islower():  # a continuation, unless these are glossary terms and definitions
        is_outdented = line.box.left < passage.box.left - 0.7 * line.size
        return not (is_short and is_indented) and not (is_outdented and passage.text[0].islower())
    has_ended = bool(SENTENCE_END.search(above.text.rstrip()))
    is_distinct = passage.is_bold or (not has_ended and _has_different_font(passage, line))
    return not (is_short or is_distinct or (has_ended and is_indented))


def _has_different_font(passage: Passage, line: Line) -> bool:
    return bool(line.fonts) and all(
        other.fonts and not other.fonts & line.fonts for other in passage.lines
    )


def _is_bold(line: Line) -> bool:
    return all(span.mark == "bold" for span in line.spans if any(map(str.isalpha, span.text)))
