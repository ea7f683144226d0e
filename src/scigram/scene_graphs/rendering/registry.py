"""Renders a spec with the renderer of its diagram type, then checks and encodes the drawing."""

from collections.abc import Callable
from functools import cache, partial
from random import Random
from typing import NamedTuple

from PIL.Image import Image

from scigram.scene_graphs.graph import DiagramType, SceneGraph
from scigram.scene_graphs.rendering.checks import check_drawing
from scigram.scene_graphs.rendering.context import Drawing, RenderContext, Renderer, RenderError
from scigram.scene_graphs.rendering.finishing import encode_image, finish_drawing
from scigram.scene_graphs.rendering.forces import render_forces
from scigram.scene_graphs.rendering.layers import render_layers
from scigram.scene_graphs.rendering.node_link.renderer import render_node_link
from scigram.scene_graphs.rendering.parts import render_parts
from scigram.scene_graphs.rendering.plots.bar_chart import render_bar_chart
from scigram.scene_graphs.rendering.plots.circuit import render_circuit
from scigram.scene_graphs.rendering.plots.line_chart import render_line_chart
from scigram.scene_graphs.rendering.plots.pie_chart import render_pie_chart
from scigram.scene_graphs.rendering.plots.table import render_table
from scigram.scene_graphs.rendering.plots.timeline import render_timeline
from scigram.scene_graphs.rendering.venn import render_venn
from scigram.scene_graphs.spec import DiagramSpec

RENDERERS: dict[DiagramType, Renderer] = {
    "bar_chart": render_bar_chart,
    "line_chart": render_line_chart,
    "pie_chart": render_pie_chart,
    "table": render_table,
    "timeline": render_timeline,
    "circuit": render_circuit,
    "chain": render_node_link,
    "cycle": render_node_link,
    "tree": render_node_link,
    "network": render_node_link,
    "flow_chart": render_node_link,
    "parts": render_parts,
    "layers": render_layers,
    "venn": render_venn,
    "forces": render_forces,
}
MAX_ATTEMPTS = 16
PERMANENT_REASONS = ("missing_glyph", "invalid_spec")  # no other layout avoids these
# A counterfactual usually follows its original, which then need not be drawn again.
_last_accepted_attempt: dict[tuple[DiagramSpec, int, int, bool], int] = {}


class RenderedDiagram(NamedTuple):
    data: bytes  # a PNG or a JPEG
    graph: SceneGraph


def render_diagram(
    spec: DiagramSpec,
    seed: int,
    open_image: Callable[[str], Image],
    resolution: int = 512,
    held_out_style: bool = False,
) -> RenderedDiagram:
    """Return the image of `spec` and its scene graph, or raise `RenderError` with the reason.

    A counterfactual takes the first layout in which its original is legible, so both images of
    a pair have the same layout.
    """
    if spec.diagram_type not in RENDERERS:
        raise RenderError("unknown_diagram_type")
    _validate_spec(spec)
    open_image = cache(open_image)

    def draw_attempt(content: DiagramSpec, attempt: int) -> Drawing:
        random = Random(f"{seed} {attempt}")
        context = RenderContext(random, open_image, resolution, held_out_style, attempt)
        drawing = RENDERERS[spec.diagram_type](content, context)
        check_drawing(drawing, resolution)
        return drawing

    original = spec.model_copy(update={"is_counterfactual": False})
    key = original, seed, resolution, held_out_style
    attempt = _last_accepted_attempt.get(key)
    if attempt is None or not spec.is_counterfactual:
        attempt, drawing = _draw_until_accepted(partial(draw_attempt, original))
        _last_accepted_attempt.clear()
        _last_accepted_attempt[key] = attempt
    if spec.is_counterfactual:
        drawing = draw_attempt(spec, attempt)
    random = Random(f"{seed} finishing")
    image, graph = finish_drawing(drawing, random, resolution)
    return RenderedDiagram(encode_image(image, random), graph)


def _draw_until_accepted(draw_attempt: Callable[[int], Drawing]) -> tuple[int, Drawing]:
    """Return the index and the drawing of the first attempt that raises no `RenderError`."""
    for attempt in range(MAX_ATTEMPTS - 1):
        try:
            return attempt, draw_attempt(attempt)
        except RenderError as error:
            if str(error) in PERMANENT_REASONS:
                raise
    return MAX_ATTEMPTS - 1, draw_attempt(MAX_ATTEMPTS - 1)


def _validate_spec(spec: DiagramSpec) -> None:
    """Raise `RenderError` if `spec` has a blank name, a self-loop or an index out of range."""
    indexes = [index for link in spec.links for index in (link.source, link.target)]
    indexes += [index for group in spec.groups for index in group.members]
    if spec.edit and spec.edit.kind != "reverse_links":
        indexes += spec.edit.indexes
    texts = [*spec.labels, *(group.text for group in spec.groups)]
    has_labels = spec.labels and all(text.strip() for text in texts)
    has_self_loop = any(link.source == link.target for link in spec.links)
    if not has_labels or has_self_loop or not set(indexes) <= set(range(len(spec.labels))):
        raise RenderError("invalid_spec")
