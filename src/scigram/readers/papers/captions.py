"""Find the captions on a page."""

from dataclasses import dataclass

from scigram.images.bounding_box import BoundingBox, compute_enclosing_box
from scigram.readers.papers.body import BodyText, is_prose_line, is_tabular
from scigram.readers.papers.elements import ElementKind
from scigram.readers.papers.labels import parse_caption_label
from scigram.readers.pdf.layout import FONT_SIZE_TOLERANCE
from scigram.readers.pdf.lines import Line


@dataclass(eq=False)
class Caption:
    kind: ElementKind
    lines: list[Line]

    @property
    def page(self) -> int:
        return self.lines[0].page

    @property
    def box(self) -> BoundingBox:
        return compute_enclosing_box(map(get_glyph_box, self.lines))


def get_glyph_box(line: Line) -> BoundingBox:
    """Return a line's box with its ascenders and descenders."""
    left, top, right, bottom = line.box
    return BoundingBox(left - 0.5, top - 0.15 * line.size, right + 0.5, bottom + 0.25 * line.size)


def find_captions(lines: list[Line], body: BodyText) -> list[Caption]:
    captions: list[Caption] = []
    for line in lines:
        label = parse_caption_label(line.text)
        if label and not _is_inside_paragraph(line, lines, body):
            captions.append(Caption(label.kind, [line]))
    first_lines = {caption.lines[0] for caption in captions}
    for caption in captions:
        candidates = [line for line in lines if line not in first_lines]
        _extend_caption(caption, candidates, body)
        if rest := _find_second_column(caption, candidates, body):
            _extend_caption(rest, candidates, body)
            caption.lines += rest.lines
    return captions


def _find_second_column(caption: Caption, lines: list[Line], body: BodyText) -> Caption | None:
    """Return the second column of `caption`, if it is set in two columns in a small font."""
    first, box = caption.lines[0], caption.box
    if body.has_body_size(first) or caption.lines[-1].box.bottom - first.box.bottom < first.size:
        return None
    search_area = BoundingBox(
        box.right, first.box.top, box.right + 5 * first.size, first.box.bottom
    )
    for line in lines:
        is_similar = abs(line.size - first.size) < 0.1 and is_prose_line(line)
        if (
            is_similar
            and line.box.overlaps(search_area)
            and not _is_inside_paragraph(line, lines, body)
        ):
            return Caption(caption.kind, [line])
    return None


def _is_inside_paragraph(line: Line, lines: list[Line], body: BodyText) -> bool:
    """Return True if `line` continues a paragraph, as when a sentence ends in "Figure 2"."""
    return any(
        (
            0.5 < (line.box.bottom - other.box.bottom) / line.size < 1.15 * max(body.leading, 1.2)
            and abs(other.size - line.size) <= FONT_SIZE_TOLERANCE
            and abs(other.box.left - line.box.left) < 3 * line.size
            and is_prose_line(other)
        )
        or (
            other.box.has_vertical_overlap(line.box)
            and 0 < line.box.left - other.box.right < line.size
        )
        for other in lines
    )


def _extend_caption(caption: Caption, lines: list[Line], body: BodyText) -> None:
    """Add to `caption` the rest of its first row, and the rows that follow closely."""
    first = caption.lines[0]
    caption.lines = _collect_row(first, lines, 5 if _is_label_only(caption) else 1.2)
    rules = [graphic.box for graphic in body.pages[first.page].graphics if graphic.box.height < 2.5]
    last_line = max(caption.lines, key=lambda line: line.box.width)
    while next_line := _find_next_line(caption, last_line, lines, body):
        between = BoundingBox(
            last_line.box.left, last_line.box.bottom + 1, last_line.box.right, next_line.box.top
        )
        has_rule_between = any(
            rule.overlaps(between) and rule.width > 0.8 * last_line.box.width for rule in rules
        )
        row = _collect_row(next_line, lines, 1.2)
        if (
            has_rule_between
            or _is_caption_end(last_line, next_line, body)
            or (caption.kind == "table" and _is_table_row(caption, row, lines))
        ):
            break
        caption.lines += row
        last_line = max(row, key=lambda line: line.box.width)


def _is_caption_end(last_line: Line, next_line: Line, body: BodyText) -> bool:
    """Return True if `last_line` is short and ends a sentence: a manuscript's only delimiter."""
    is_short = last_line.box.right < next_line.box.right - 5 * last_line.size
    is_title = last_line.spans[-1].mark == "bold"
    return (
        body.has_body_size(next_line)
        and is_short
        and last_line.text.strip()[-1:] == "."
        and not is_title
    )


def _is_table_row(caption: Caption, row: list[Line], lines: list[Line]) -> bool:
    """Return True if `row` is one of several cells."""
    box, size = compute_enclosing_box(line.box for line in row), row[0].size
    same_row = [
        other for other in lines if other not in row and abs(other.box.bottom - box.bottom) < 1
    ]
    under = [
        other
        for other in same_row
        if other.box.has_horizontal_overlap(caption.box) and len(other.text) > 3
    ]
    after = [
        other
        for other in same_row
        if other.size == size and 0 < other.box.left - box.right < 30 * size
    ]
    is_short = box.width < 12 * size
    return any(map(is_tabular, row)) or bool(under) or (is_short and len(after) > 1)


def _is_label_only(caption: Caption) -> bool:
    """Return True if `caption` has only its label so far, such as "TABLE II" on its own line."""
    label = parse_caption_label(" ".join(line.text for line in caption.lines))
    return bool(label and not label.rest and not label.is_continued)


def _find_next_line(
    caption: Caption, last_line: Line, lines: list[Line], body: BodyText
) -> Line | None:
    is_label_only, box = _is_label_only(caption), caption.box
    max_distance = (2.4 if is_label_only else max(1.55, 1.15 * body.leading)) * last_line.size
    candidates = [
        line
        for line in lines
        if 0.7 * last_line.size < line.box.bottom - last_line.box.bottom < max_distance
        and line.box.has_horizontal_overlap(box)
        and line not in caption.lines
        and (0.7 if is_label_only else 0.79)
        < line.size / last_line.size
        < (1.3 if is_label_only else 1.07)
    ]
    return max(candidates, key=lambda line: line.box.width, default=None)


def _collect_row(line: Line, lines: list[Line], max_gap: float) -> list[Line]:
    """Return `line` and the fragments on its baseline within `max_gap` font sizes of it."""
    same_row = [
        other
        for other in lines
        if other is not line and abs(other.box.bottom - line.box.bottom) < line.size / 2
    ]
    row = [line]
    for other in sorted(same_row, key=lambda other: abs(other.box.left - line.box.left)):
        search_area = compute_enclosing_box(fragment.box for fragment in row).pad(
            max_gap * line.size
        )
        is_far_left = other.box.right < line.box.left - 1.2 * line.size
        if other.box.overlaps(search_area) and not is_far_left:
            row.append(other)
            max_gap = min(max_gap, 1.2)
    return sorted(row, key=lambda fragment: fragment.box.left)
