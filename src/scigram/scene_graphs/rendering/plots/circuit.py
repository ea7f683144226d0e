"""Series and parallel circuits, in schemdraw's symbols."""

from matplotlib.path import Path

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Edge
from scigram.scene_graphs.rendering.context import Drawing, RenderContext, RenderError
from scigram.scene_graphs.rendering.plots.circuit_layout import (
    choose_branches,
    compute_layout,
    find_connections,
)
from scigram.scene_graphs.rendering.plots.circuit_symbols import choose_kinds, draw_symbol
from scigram.scene_graphs.rendering.plots.page import create_canvas
from scigram.scene_graphs.rendering.plots.style import choose_style
from scigram.scene_graphs.rendering.plots.text import measure_blocks, wrap_text
from scigram.scene_graphs.spec import DiagramSpec

LABEL_GAP = 5


def render_circuit(spec: DiagramSpec, context: RenderContext) -> Drawing:
    if len(spec.labels) < 2:
        raise RenderError("invalid_spec")
    style, random = choose_style(spec, context), context.random
    kinds = choose_kinds(spec.labels, random)  # an edit moves the labels, and not the symbols
    texts = spec.apply_edit().labels
    branches = choose_branches(kinds, random)
    is_vertical = random.random() < 0.4
    is_tall = len(branches) > 2 and not is_vertical
    aspect_ratio = random.uniform(0.9, 1.15) if is_tall else random.uniform(1.2, 1.7)
    canvas = create_canvas(spec.title, style, random, aspect_ratio)
    symbol_size = random.uniform(36, 50)
    max_width = 100 if is_vertical else 400 / max(map(len, branches)) - 20
    blocks = [wrap_text(text, style, max_width, max_lines=2) for text in texts]
    label_width, label_height = measure_blocks(blocks)
    clearance = symbol_size * 0.6 + LABEL_GAP
    x_margin = label_width + clearance if is_vertical else random.uniform(15, 44)
    y_margin = random.uniform(10, 35) if is_vertical else label_height + clearance
    area = canvas.free_area
    box = BoundingBox(
        area.left + x_margin, area.top + y_margin, area.right - x_margin, area.bottom - y_margin
    )
    rung_length, rail_length = (box.height, box.width) if is_vertical else (box.width, box.height)
    # A label must be much nearer to its own symbol than to the next branch.
    min_spacing = (label_width if is_vertical else label_height) * (len(branches) > 2)
    if rail_length / (len(branches) - 1) < min_spacing + 2 * clearance + 12:
        raise RenderError("does_not_fit")
    if rung_length / max(map(len, branches)) < symbol_size * 1.7:
        raise RenderError("does_not_fit")
    layout = compute_layout(branches, box, is_vertical)
    color = random.choice((style.foreground, style.foreground, "#1b4f9c", "#8a3b12"))
    for wire in layout.wires.edges:
        canvas.draw_line(wire, color, width=style.line_width + 0.6)
    if random.random() < 0.6:
        for point in (point for point, degree in layout.wires.degree if degree > 1):
            canvas.draw_path(Path.circle(point, 4), color)
    uses_iec = random.random() < 0.5
    for index, placement in sorted(layout.placements.items()):
        symbol = draw_symbol(canvas, kinds[index], placement, symbol_size, color, uses_iec)
        (x, y), is_after = placement.centre, placement.label_side > 0
        if is_vertical:
            x = symbol.right + LABEL_GAP if is_after else symbol.left - LABEL_GAP
        else:
            y = symbol.bottom + LABEL_GAP if is_after else symbol.top - LABEL_GAP
        canvas.draw_text(
            blocks[index],
            (x, y),
            (not is_after, 0.5) if is_vertical else (0.5, not is_after),
            "label",
            f"label-{index}",
            kind=kinds[index],
            shape_bbox=canvas.convert_box(symbol),
        )
    edges = tuple(
        Edge(
            source=f"label-{source}",
            target=f"label-{target}",
            directed=False,
            points=tuple(map(canvas.convert_point, points)),
        )
        for (source, target), points in find_connections(layout).items()
    )
    return canvas.build_drawing("circuit", edges=edges, complete=("labels", "edges"))
