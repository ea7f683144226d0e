"""The form of each node: a shape around its label, bare text, or an image beside its label."""

from dataclasses import dataclass
from math import hypot

import numpy as np
import shapely

from scigram.scene_graphs.graph import Point, Shape
from scigram.scene_graphs.rendering.context import RenderContext
from scigram.scene_graphs.rendering.drawing import outlines
from scigram.scene_graphs.rendering.drawing.style import Style, lay_out_labels
from scigram.scene_graphs.rendering.drawing.text import TextBlock
from scigram.scene_graphs.spec import DiagramSpec

COMMON_KINDS = (*["rectangle", "rounded", "text"] * 3, "oval", "oval", "pill", "mixed")
TRAINING_KINDS = (*COMMON_KINDS, "circle", "hexagon", "blob")
HELD_OUT_KINDS = (*COMMON_KINDS, "octagon", "octagon", "parallelogram", "parallelogram")
COMPACT_KINDS = ("rectangle", "rounded", "text")
MAX_SPACIOUS_COMPACTNESS = 7  # a more compact style uses only COMPACT_KINDS
BARE_TEXT_MARGIN = 0.8  # or two labels side by side are read as one
SHAPES: dict[str, Shape] = {
    "rectangle": "rectangle",
    "rounded": "rectangle",
    "oval": "oval",
    "circle": "circle",
    "diamond": "diamond",
    "hexagon": "hexagon",
}


@dataclass(frozen=True)
class Form:
    """Coordinates are relative to the node's centre."""

    kind: str
    label: TextBlock
    outline: np.ndarray  # where links end
    label_centre: Point = (0, 0)
    image_centre: Point = (0, 0)
    image_size: Point = (0, 0)

    @property
    def size(self) -> np.ndarray:
        """The space that the node takes in a layout."""
        margin = BARE_TEXT_MARGIN if self.kind in ("text", "image") else 0
        return 2 * np.abs(self.outline).max(axis=0) + (margin, 0)


def choose_forms(spec: DiagramSpec, style: Style, context: RenderContext) -> list[Form]:
    """Return a random form for each label of `spec`."""
    random, labels = context.random, lay_out_labels(spec, style)
    kind = random.choice(HELD_OUT_KINDS if context.held_out_style else TRAINING_KINDS)
    if style.compactness > MAX_SPACIOUS_COMPACTNESS:
        kind = random.choice(COMPACT_KINDS)
    elif spec.diagram_type == "flow_chart" and random.random() < 0.7:
        kind = "flow_chart"
    elif random.random() < (0.38 if len(labels) < 8 else 0.2):
        side = random.choice(((0, 1), (0, 1), (0, 1), (0, -1), (1, 0)))
        height = random.uniform(2.6, 4.4)
        size = height * random.choice((1, 1, 1.3)), height
        return [_build_illustrated_form(label, side, size) for label in labels]
    if kind == "text" and spec.groups:  # a frame's heading would look like a node
        kind = "rounded"
    kinds = [kind] * len(labels)
    if kind == "mixed":
        kinds = random.choices(("rectangle", "oval", "hexagon", "diamond", "text"), k=len(labels))
    elif kind == "flow_chart":
        kinds = _assign_flow_chart_kinds(spec, random.choice(("pill", "oval", "rounded")))
    sizes = np.array([(label.width, label.height) for label in labels])
    if random.random() < 0.35:
        sizes[:] = sizes.max(axis=0)
    sizes += random.uniform(0.7, 1.5), random.uniform(0.45, 1.2)
    return [
        Form(kind, label, _build_outline(kind, width, height, context))
        for kind, label, (width, height) in zip(kinds, labels, sizes.tolist(), strict=True)
    ]


def _assign_flow_chart_kinds(spec: DiagramSpec, terminal_kind: str) -> list[str]:
    """Return a diamond for each decision, and `terminal_kind` for each node with one link."""
    kinds = []
    for index in range(len(spec.labels)):
        outgoing = [link for link in spec.links if link.source == index]
        degree = sum(index in (link.source, link.target) for link in spec.links)
        is_decision = len(outgoing) > 1 and (degree > 2 or all(link.text for link in outgoing))
        kinds.append("diamond" if is_decision else terminal_kind if degree == 1 else "rectangle")
    return kinds


def _build_outline(kind: str, width: float, height: float, context: RenderContext) -> np.ndarray:
    """Return an outline of `kind` around a padded label of `width` and `height`."""
    x, y = width / 2, height / 2
    match kind:
        case "text":
            return outlines.build_rectangle(width - 0.3, height - 0.3, 0.3)
        case "rounded":
            return outlines.build_rectangle(width, height, 0.5)
        case "pill":
            return outlines.build_rectangle(width + 0.4 * height, height, y)
        case "oval":
            return outlines.build_oval(max(1.25 * width, 1.9 * height), 1.35 * height)
        case "circle":
            return outlines.UNIT_CIRCLE * hypot(x - 0.1, y - 0.1)
        case "blob":
            return outlines.build_blob(1.45 * width, 1.6 * height + 0.4, context.random, 0.06)
        case "diamond":
            return outlines.build_regular_polygon(4, 1) * (1.5 * x, 2.3 * y)
        case "hexagon":
            half = np.array([(x - 0.2, -y), (x + 0.6 * y, 0), (x - 0.2, y)])
            return np.vstack([half, -half])
        case "octagon":
            half = np.array([(x - 0.3, -y), (x + 0.2, 0.5 - y), (x + 0.2, y - 0.5), (x - 0.3, y)])
            return np.vstack([half, -half])
        case "parallelogram":
            return np.array([(0.1 - x, -y), (x + 0.7, -y), (x - 0.1, y), (-x - 0.7, y)])
    return outlines.build_rectangle(width, height)


def _build_illustrated_form(label: TextBlock, side: Point, image_size: Point) -> Form:
    """Return an image with `label` on its `side`, which is a unit vector."""
    label_size = np.array([label.width, label.height])
    image_centre = -np.multiply(side, label_size + 0.25) / 2
    label_centre = np.multiply(side, np.add(image_size, 0.25)) / 2
    image_corners = outlines.build_rectangle(*image_size) + image_centre
    label_corners = outlines.build_rectangle(*label_size + 0.2) + label_centre
    hull = shapely.convex_hull(shapely.multipoints(np.vstack([image_corners, label_corners])))
    outline = shapely.get_coordinates(hull)[:-1]
    return Form("image", label, outline, tuple(label_centre), tuple(image_centre), image_size)
