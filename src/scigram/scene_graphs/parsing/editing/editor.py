"""A copy of a figure and its scene graph, in which labels are exchanged."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Node, SceneGraph
from scigram.scene_graphs.parsing.editing.slots import LabelSlot
from scigram.scene_graphs.parsing.inpainting import inpaint_box

MIN_LABEL_GAP = 0.4  # in line heights; closer labels read as one


class LabelEdit(NamedTuple):
    slot: LabelSlot
    text: str
    alpha: np.ndarray
    box: BoundingBox | None = None  # null to stay in the slot


class FigureEditor:
    def __init__(self, image: Image.Image, graph: SceneGraph) -> None:
        self.image, self.graph = image, graph
        self.edited_ids: set[str] = set()

    def apply_edits(self, edits: Sequence[LabelEdit]) -> bool:
        """Apply all `edits` and return True, or apply none if one does not fit."""
        if any(edit.slot.node.id in self.edited_ids for edit in edits):
            return False
        image = self.image.copy()
        for edit in edits:
            inpaint_box(image, BoundingBox.from_object(edit.slot.node.bbox))
        pixels, updates = np.array(image), {}
        for slot, text, alpha, requested_box in edits:
            box = requested_box or slot.find_placement(alpha, pixels)
            if box is None or not slot.is_clear(box, pixels):
                return False
            opacity = alpha[..., None]
            pixels[box.slices] = (opacity * slot.color + (1 - opacity) * pixels[box.slices]).round()
            updates[slot.node.id] = {"text": text, "bbox": box}
        nodes = tuple(node.model_copy(update=updates.get(node.id)) for node in self.graph.nodes)
        margins = {edit.slot.node.id: MIN_LABEL_GAP * edit.slot.line_height for edit in edits}
        if _list_close_pairs(nodes, margins) - _list_close_pairs(self.graph.nodes, margins):
            return False
        self.image, self.graph = (
            Image.fromarray(pixels),
            self.graph.model_copy(update={"nodes": nodes}),
        )
        self.edited_ids.update(updates)
        return True


def _list_close_pairs(nodes: Sequence[Node], margins: dict[str, float]) -> set[tuple[str, str]]:
    """Return the ids of each node in `margins` with each node that is within its margin."""
    return {
        (node.id, other.id)
        for node in nodes
        for other in nodes
        if node.id in margins and node.bbox.pad(margins[node.id]).overlaps(other.bbox)
    }
