"""Fully ruled tables that have a header row and a header column."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise, product

import cv2
import numpy as np

from scigram.images.bounding_box import BoundingBox, compute_enclosing_box
from scigram.protocols.models import TextBox
from scigram.scene_graphs.graph import Mark, Node, Role
from scigram.scene_graphs.parsing.charts.colors import find_runs
from scigram.scene_graphs.parsing.charts.numbers import parse_number
from scigram.scene_graphs.parsing.confidence import UNCERTAIN, score_text
from scigram.scene_graphs.parsing.lines import join_lines

MIN_CELL_COUNT = 6
MIN_EDGE_CONTRAST = 25
MIN_RULE_COVERAGE = 0.93
MIN_FILLED_FRACTION = 0.8
FLATTENED_EXPONENT = re.compile(r"[×x] ?10|\b10-\d")  # OCR does not keep superscripts


def read_table(
    pixels: np.ndarray, lines: Sequence[TextBox], book_text: str
) -> tuple[list[Node], list[Mark]]:
    """Return the nodes and marks of the table's cells, or empty lists if there is no table."""
    tops, lefts = _find_rules(pixels) if len(lines) >= MIN_CELL_COUNT else ([], [])
    row_count, column_count = len(tops) - 1, len(lefts) - 1
    if row_count < 3 or column_count < 2:
        return [], []
    cells: dict[tuple[int, int], list[TextBox]] = {}
    for line in sorted(lines, key=lambda line: line.top + line.bottom):
        box = BoundingBox.from_object(line)
        row, column = bisect(tops, box.centre[1]) - 1, bisect(lefts, box.centre[0]) - 1
        if not 0 <= row < row_count:
            continue
        inner = box.pad(-0.35 * min(box.width, box.height))
        if not 0 <= column < column_count or bisect(lefts, inner.left) != bisect(
            lefts, inner.right
        ):
            return [], []  # the headers are outside the grid, or a text spans two cells
        cells.setdefault((row, column), []).append(line)
    has_headers = all((0, column) in cells for column in range(1, column_count))
    if not has_headers or len(cells) < MIN_FILLED_FRACTION * row_count * column_count:
        return [], []
    nodes = {key: _build_node(*key, cell, book_text) for key, cell in sorted(cells.items())}
    if not any(re.search(r"[^\W\d]{3}", node.text) for (row, _), node in nodes.items() if not row):
        return [], []
    marks = []
    for row, column in product(range(1, row_count), range(1, column_count)):
        if (row, column) in nodes and (row, 0) in nodes:
            node = nodes[row, column]
            number = parse_number(node.text)
            mark = Mark(
                category=nodes[row, 0].id,
                series=nodes[0, column].id,
                value=number[1] if number else None,
                text=node.text,
                bbox=BoundingBox(lefts[column], tops[row], lefts[column + 1], tops[row + 1]),
                confidence=node.confidence,
            )
            marks.append(mark)
    return list(nodes.values()), marks


def _find_rules(pixels: np.ndarray) -> tuple[list[float], list[float]]:
    """Return the y of each horizontal rule, and the x of each vertical rule."""
    gradient = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((3, 3)))
    edges = (gradient > MIN_EDGE_CONTRAST).any(axis=2).astype(np.uint8)
    kernel = np.ones((1, pixels.shape[1] // 2 | 1))
    horizontal = cv2.morphologyEx(edges, cv2.MORPH_OPEN, kernel, borderValue=0)
    lengths = horizontal.sum(axis=1)
    if not lengths.any():
        return [], []
    rows = find_runs(lengths > MIN_RULE_COVERAGE * np.median(lengths[lengths > 0]), 2)
    if len(rows) < 4:
        return [], []
    body = edges[rows[1][0] : rows[-1][1]]  # a filled header row may hide the vertical rules
    columns = find_runs(body.mean(axis=0) > MIN_RULE_COVERAGE, 2)
    return [sum(run) / 2 for run in rows], [sum(run) / 2 for run in columns]


def _build_node(row: int, column: int, lines: list[TextBox], book_text: str) -> Node:
    text, boxes = join_lines(lines), [BoundingBox.from_object(line) for line in lines]
    confidence = min(line.confidence for line in lines)
    if not parse_number(text):  # in a cell, "80" is a number and not a misread drawing
        confidence = score_text(text, confidence, book_text)
    is_stacked = all(a.centre[1] < b.top + 0.1 * b.height for a, b in pairwise(boxes))
    if FLATTENED_EXPONENT.search(text) or not is_stacked:
        confidence = min(confidence, UNCERTAIN)
    role: Role = "note"
    if bool(row) != bool(column):
        role = "category" if row else "series"
    bbox = compute_enclosing_box(boxes)
    return Node(id=f"r{row}c{column}", text=text, bbox=bbox, role=role, confidence=confidence)
