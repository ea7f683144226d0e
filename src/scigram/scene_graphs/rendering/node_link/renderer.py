"""Renders a chain, cycle, tree, network or flow chart."""

import numpy as np
import shapely

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Edge
from scigram.scene_graphs.rendering.context import Drawing, RenderContext, RenderError
from scigram.scene_graphs.rendering.drawing.arrows import ArrowStyle, choose_arrow_style, draw_arrow
from scigram.scene_graphs.rendering.drawing.canvas import Canvas
from scigram.scene_graphs.rendering.drawing.decoration import decorate_canvas
from scigram.scene_graphs.rendering.drawing.palettes import Rgb
from scigram.scene_graphs.rendering.drawing.style import choose_style
from scigram.scene_graphs.rendering.drawing.text import lay_out_text
from scigram.scene_graphs.rendering.node_link.forms import choose_forms
from scigram.scene_graphs.rendering.node_link.frames import draw_frames
from scigram.scene_graphs.rendering.node_link.layouts import choose_layout
from scigram.scene_graphs.rendering.node_link.link_labels import draw_legend, draw_link_labels
from scigram.scene_graphs.rendering.node_link.nodes import draw_nodes
from scigram.scene_graphs.rendering.node_link.routing import route_links
from scigram.scene_graphs.spec import DiagramSpec

LINK_FONT_SIZE = 0.9


def render_node_link(spec: DiagramSpec, context: RenderContext) -> Drawing:
    """Return the drawing of `spec.labels` as nodes, joined by `spec.links`."""
    members = [index for group in spec.groups for index in set(group.members)]
    if len(set(members)) < len(members):
        raise RenderError("invalid_spec")
    random, style = context.random, choose_style(spec, context)
    canvas = Canvas(style, context)
    arrow = choose_arrow_style(style, context, is_thin=len(spec.links) > len(spec.labels) + 1)
    forms = choose_forms(spec, style, context)
    texts = [link.text.strip() for link in spec.links]
    has_legend = len(texts) > 2 and len(set(texts)) == 1 and texts[0] and random.random() < 0.4
    link_labels = {
        index: lay_out_text(spec.links[index].text, style.font, 11, LINK_FONT_SIZE)
        for index, text in enumerate(texts)
        if text and not has_legend
    }

    is_inline = not arrow.is_block and random.random() < 0.3
    slack = random.uniform(0, 3) / (1 + style.compactness / 3)
    link_gaps = np.full((len(spec.links), 2), arrow.min_length + 0.8 + slack)
    margins = np.full(2, 2 * arrow.head_length + 1.7) if is_inline else np.array([1.2, 2])
    for index, block in link_labels.items():
        link_gaps[index] = np.maximum(
            link_gaps[index], np.add(margins, (block.width, block.height))
        )
    sizes = np.array([form.size for form in forms])
    layout = choose_layout(spec, sizes, link_gaps, canvas.max_extent, random)
    pairs = zip(forms, layout.centres, strict=True)
    polygons = np.array([shapely.polygons(form.outline + centre) for form, centre in pairs])
    canvas.check_font_size(BoundingBox(*shapely.total_bounds(polygons)))
    routes = route_links(spec, layout, polygons, arrow, random)
    lines = [shapely.linestrings(route) for route in routes]
    for line in lines:  # a head may be at either end
        canvas.reserve_box(BoundingBox(*line.bounds).pad(arrow.head_width / 2))

    obstacles = [*polygons, *draw_frames(canvas, spec, polygons, lines)]
    colors = _choose_link_colors(canvas, arrow, is_uniform=bool(has_legend))
    edges = []
    for index, link in enumerate(spec.apply_edit().links):
        points = routes[index] if link == spec.links[index] else routes[index][::-1]
        draw_arrow(canvas, points, arrow, colors[index % len(colors)], link.directed)
        edge = Edge(
            source=f"n{link.source}",
            target=f"n{link.target}",
            directed=link.directed,
            text=link.text if index in link_labels else "",
            points=points.tolist(),
        )
        edges.append(edge)
    draw_link_labels(canvas, link_labels, lines, obstacles, arrow, is_inline)
    draw_nodes(canvas, spec, forms, layout.centres)
    if has_legend:
        draw_legend(canvas, texts[0], arrow, colors[0], spec.links[0].directed)
    decorate_canvas(canvas, spec.title)
    complete = ("labels", "edges", "groups")
    return canvas.build_drawing(spec.diagram_type, edges=edges, complete=complete)


def _choose_link_colors(canvas: Canvas, arrow: ArrowStyle, is_uniform: bool) -> list[Rgb]:
    """Return the colours that the links take in turn."""
    style = canvas.style
    swatches = style.swatches if arrow.is_outlined else style.line_swatches
    colors = [swatch.rgb for swatch in reversed(swatches)]
    choices = [colors[:1], colors[:1], colors[:1] if is_uniform else colors]
    choices += [[style.foreground]] * (1 if arrow.is_block else 4)
    return canvas.context.random.choice(choices)
