"""Parsing of a real figure into a scene graph."""

from collections.abc import Sequence
from statistics import median

import numpy as np
from PIL.Image import Image

from scigram.images.bounding_box import BoundingBox
from scigram.images.drawing import VectorDrawing
from scigram.protocols.models import TextBox
from scigram.scene_graphs.graph import Node, SceneGraph
from scigram.scene_graphs.parsing.anchors import find_anchor
from scigram.scene_graphs.parsing.arrows.edges import add_edges
from scigram.scene_graphs.parsing.block_scores import score_blocks
from scigram.scene_graphs.parsing.blocks import TextBlock, find_text_blocks
from scigram.scene_graphs.parsing.charts.chart import parse_chart
from scigram.scene_graphs.parsing.color_names import name_color
from scigram.scene_graphs.parsing.confidence import UNCERTAIN, reconcile_duplicates
from scigram.scene_graphs.parsing.enclosed_blocks import assign_shapes
from scigram.scene_graphs.parsing.inpainting import erase_glyphs
from scigram.scene_graphs.parsing.legends import mark_legend_entries
from scigram.scene_graphs.parsing.panels import assign_panels
from scigram.scene_graphs.parsing.roles import classify_block
from scigram.scene_graphs.parsing.shapes import Enclosure
from scigram.scene_graphs.parsing.vector.texts import merge_lines


def parse_figure(
    image: Image, lines: Sequence[TextBox], book_text: str, drawing: VectorDrawing | None = None
) -> SceneGraph:
    """Return what `image` shows, given its OCR `lines` and what the book says of it.

    The text and geometry of `drawing`, its vector source, take precedence over OCR and pixels.
    """
    if drawing:
        lines = merge_lines(image, lines, drawing)
    if chart := parse_chart(image, lines, book_text):
        return chart
    graph = SceneGraph(diagram_type="figure", width=image.width, height=image.height, nodes=())
    pixels = np.asarray(image.convert("RGB"))
    blocks = find_text_blocks(pixels, lines)
    if not blocks:
        return graph
    line_height = median(block.line_height for block in blocks)
    erased = erase_glyphs(pixels, [block.bbox for block in blocks])
    blocks, shapes = assign_shapes(blocks, erased, drawing)
    scores = score_blocks(blocks, max(image.size), book_text)
    nodes = [_build_node(index, blocks, shape, scores[index]) for index, shape in enumerate(shapes)]
    nodes = mark_legend_entries(reconcile_duplicates(nodes), pixels, line_height)
    graph = graph.model_copy(update={"nodes": tuple(nodes)})
    graph = add_edges(graph, erased, shapes, line_height, drawing)
    nodes = [_add_anchor(node, graph, pixels, line_height) for node in graph.nodes]
    if in_panels := assign_panels(nodes, pixels, book_text):
        complete = (*graph.complete, "groups")
        return graph.model_copy(update={"nodes": tuple(in_panels), "complete": complete})
    return graph.model_copy(update={"nodes": tuple(nodes)})


def _build_node(
    index: int, blocks: Sequence[TextBlock], shape: Enclosure | None, confidence: float
) -> Node:
    block = blocks[index]
    # The lines of two neighbouring labels were grouped wrongly if their boxes interlock.
    core = block.bbox.pad(-0.3 * block.line_height)
    if any(other is not block and other.bbox.overlaps(core) for other in blocks):
        confidence = min(confidence, UNCERTAIN)
    return Node(
        id=f"n{index}",
        text=block.text,
        bbox=block.bbox,
        role=classify_block(block, blocks, is_enclosed=shape is not None),
        shape=shape.shape if shape else None,
        shape_bbox=shape.bbox if shape else None,
        color=name_color(shape.fill) if shape and shape.fill is not None else None,
        confidence=round(confidence, 3),
    )


def _add_anchor(node: Node, graph: SceneGraph, pixels: np.ndarray, line_height: float) -> Node:
    has_edge = any(node.id in (edge.source, edge.target) for edge in graph.edges)
    # A symbol is as often next to a vector, a wire or a dimension line.
    if node.role != "label" or node.shape_bbox or has_edge or len(node.text) < 3:
        return node
    others = [other.bbox for other in graph.nodes if other is not node]
    anchor = find_anchor(pixels, BoundingBox.from_object(node.bbox), others, line_height)
    return node.model_copy(update={"anchor": anchor})
