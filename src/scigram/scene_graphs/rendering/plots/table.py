"""Tables, with a header row and a header column."""

import re
from itertools import accumulate
from math import inf
from random import Random

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Mark, Role
from scigram.scene_graphs.rendering.context import Drawing, RenderContext, RenderError
from scigram.scene_graphs.rendering.plots.canvas import MARGIN, Canvas
from scigram.scene_graphs.rendering.plots.page import create_canvas
from scigram.scene_graphs.rendering.plots.palettes import choose_text_color, lighten_color
from scigram.scene_graphs.rendering.plots.style import CANVAS_SIDE, PlotStyle, choose_style
from scigram.scene_graphs.rendering.plots.text import (
    TextBlock,
    measure_blocks,
    wrap_text,
)
from scigram.scene_graphs.spec import DiagramSpec

NUMBER = re.compile(r"-?\d{1,15}(\.\d+)?")
CELL_PADDING = 7
TABLE_WIDTH = CANVAS_SIDE - 2 * MARGIN


def render_table(spec: DiagramSpec, context: RenderContext) -> Drawing:
    if not spec.series or [len(row) for row in spec.cells] != [len(spec.series)] * len(spec.labels):
        raise RenderError("invalid_spec")
    style, random = choose_style(spec, context), context.random
    spec = spec.apply_edit()
    texts = [(spec.label_axis, *spec.series)]
    texts += [(label, *row) for label, row in zip(spec.labels, spec.cells, strict=True)]
    widths = _compute_column_widths(texts, style)
    max_widths = [width - 2 * CELL_PADDING + 0.01 for width in widths]
    blocks = [
        [wrap_text(text, style, width, 5) for text, width in zip(row, max_widths, strict=True)]
        for row in texts
    ]
    padding = random.uniform(8, 26)
    heights = [measure_blocks(row)[1] + padding for row in blocks]
    if spec.edit:  # either of the two rows must fit the other's text
        first, second = (index + 1 for index in spec.edit.indexes)
        heights[first] = heights[second] = (
            measure_blocks(blocks[first] + blocks[second])[1] + padding
        )
    title_height = wrap_text(spec.title, style, TABLE_WIDTH, max_lines=2, scale=1.25).height
    height = sum(heights) + 2 * MARGIN + (title_height + 13 if spec.title else 0)
    if height > CANVAS_SIDE:
        raise RenderError("does_not_fit")
    canvas = create_canvas(spec.title, style, random, CANVAS_SIDE / height)
    lefts = list(accumulate(widths, initial=MARGIN))
    top = canvas.free_area.centre[1] - sum(heights) / 2
    tops = list(accumulate(heights, initial=top))
    header_color = _draw_grid(canvas, random, lefts, tops)
    alignment = random.choice((0, 0.5))
    for row, row_blocks in enumerate(blocks):
        for column, block in enumerate(row_blocks):
            cell = BoundingBox(lefts[column], tops[row], lefts[column + 1], tops[row + 1])
            text_color = header_color if row == 0 else None
            _draw_cell(canvas, block, cell, row, column, alignment, text_color)
    return canvas.build_drawing("table", complete=("labels", "values"))


def _compute_column_widths(texts: list[tuple[str, ...]], style: PlotStyle) -> list[float]:
    """Return widths that fit each column's longest word, with the rest shared by text length."""
    minimums, lengths = [], []
    for column in zip(*texts, strict=True):
        words = [wrap_text(word, style) for text in column for word in text.split()]
        minimums.append(measure_blocks(words)[0] + 2 * CELL_PADDING)
        longest = max(wrap_text(text, style, inf).width for text in column)
        lengths.append(longest + 2 * CELL_PADDING - minimums[-1] + 5)
    slack = TABLE_WIDTH - sum(minimums)
    if slack < 0:
        raise RenderError("does_not_fit")
    surplus = max(slack - sum(lengths), 0) / len(lengths)
    fraction = min(slack / sum(lengths), 1)
    return [low + fraction * extra + surplus for low, extra in zip(minimums, lengths, strict=True)]


def _draw_grid(canvas: Canvas, random: Random, lefts: list[float], tops: list[float]) -> str:
    """Draw the fills and rules of a table, and return the text colour of its header row."""
    style = canvas.style
    accent = style.paints[0].code
    header_fill = random.choice((accent, lighten_color(accent, 0.6), "#dddddd", style.background))
    table = BoundingBox(lefts[0], tops[0], lefts[-1], tops[-1])
    rules = random.choice(("all", "all", "all", "rows", "header"))
    if rules == "header" or random.random() < 0.3:
        for top, bottom in zip(tops[2::2], tops[3::2], strict=False):
            canvas.draw_box(table._replace(top=top, bottom=bottom), lighten_color(accent, 0.82))
    elif random.random() < 0.4:
        canvas.draw_box(table._replace(right=lefts[1]), lighten_color(accent, 0.82))
    canvas.draw_box(table._replace(bottom=tops[1]), header_fill)
    color = random.choice((style.foreground, style.foreground, "#888888", accent))
    for y in [tops[0], tops[1], tops[-1]] if rules == "header" else tops:
        canvas.draw_line([(table.left, y), (table.right, y)], color)
    for x in lefts if rules == "all" else ():
        canvas.draw_line([(x, table.top), (x, table.bottom)], color)
    return choose_text_color(header_fill)


def _draw_cell(
    canvas: Canvas,
    block: TextBlock,
    cell: BoundingBox,
    row: int,
    column: int,
    alignment: float,
    text_color: str | None,
) -> None:
    x = cell.left + CELL_PADDING + (cell.width - 2 * CELL_PADDING) * alignment
    category, series = f"category-{row - 1}", f"series-{column - 1}"
    role: Role = "note"
    node_id = None
    if row and not column:
        role, node_id = "category", category
    elif column and not row:
        role, node_id = "series", series
    anchor = x, cell.centre[1]
    canvas.draw_text(block, anchor, (alignment, 0.5), role, node_id, text_color=text_color)
    if row and column and block.lines:
        text = " ".join(block.lines)
        value = float(text) if NUMBER.fullmatch(text) else None
        bbox = canvas.convert_box(cell)
        canvas.marks.append(
            Mark(category=category, series=series, value=value, text=text, bbox=bbox)
        )
