"""The input and output of a renderer."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from PIL.Image import Image

from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.spec import DiagramSpec


@dataclass(frozen=True)
class RenderContext:
    random: Random  # the only source of variation; both images of a pair get the same seed
    open_image: Callable[[str], Image]  # by SHA-256, for `DiagramSpec.images`
    resolution: int = 512  # the longest side at which the student sees an image
    held_out_style: bool = False  # use the fonts and palettes that training images never have
    attempt: int = 0  # the number of earlier layouts of this spec that were rejected


class Drawing(NamedTuple):
    image: Image
    graph: SceneGraph


class RenderError(Exception):
    """A spec cannot be drawn legibly. The message is the row's `rejected` reason."""


Renderer = Callable[[DiagramSpec, RenderContext], Drawing]
