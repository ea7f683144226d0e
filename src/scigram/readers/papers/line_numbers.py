"""Remove the line numbers in a manuscript's margin."""

from dataclasses import replace

from scigram.readers.pdf.lines import Line
from scigram.readers.pdf.pages import Page
from scigram.readers.prose import Span

_MIN_NUMBERED_LINES = 8  # per page


def find_numbered_lines(pages: list[Page]) -> list[set[Line]]:
    """Return each page's numbered lines, if most pages have them, unlike a numbered list."""
    numbered = [_find_numbered_lines_on_page(page) for page in pages]
    is_manuscript = sum(len(lines) >= _MIN_NUMBERED_LINES for lines in numbered) > len(pages) / 2
    return [lines if is_manuscript else set() for lines in numbered]


def remove_line_numbers(page: Page, numbered: set[Line]) -> Page:
    lines = (_strip_line_number(line) if line in numbered else line for line in page.lines)
    return replace(page, lines=list(filter(None, lines)))


def _find_numbered_lines_on_page(page: Page) -> set[Line]:
    """Return the lines that start with one of consecutive numbers, outside the text's width."""
    leading_numbers = {
        line: int(line.cells[0].text) for line in page.lines if line.cells[0].text.isdecimal()
    }
    stripped_lines = [
        _strip_line_number(line) if line in leading_numbers else line for line in page.lines
    ]
    text_boxes = [line.box for line in stripped_lines if line and line.text.count(" ") >= 4]
    lefts = sorted(box.left for box in text_boxes) or [page.box.right]
    left, right = lefts[len(lefts) // 5], max((box.right for box in text_boxes), default=0)
    outside = {
        line: number
        for line, number in leading_numbers.items()
        if not left - 8 < line.box.left < right
    }
    numbers = set(outside.values())
    return {line for line, number in outside.items() if {number - 1, number + 1} & numbers}


def _strip_line_number(line: Line) -> Line | None:
    if len(line.cells) < 2:
        return None
    first, *others = line.spans
    spans = [Span(first.text.removeprefix(line.cells[0].text).lstrip(), first.mark), *others]
    return replace(
        line,
        spans=tuple(span for span in spans if span.text),
        box=line.box._replace(left=line.cells[1].left),
        cells=line.cells[1:],
    )
