"""The protocols of the services that produce scene graphs."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

from scigram.protocols.models import TextBox


class RenderRequest(NamedTuple):
    spec: str  # the JSON of a DiagramSpec
    seed: int
    resolution: int
    held_out_style: bool
    image: tuple[str, ...]  # `DiagramSpec.images`, which a Ray worker must download


class ParseRequest(NamedTuple):
    image: str
    lines: tuple[TextBox, ...]
    book_text: str
    counterfactual_count: int
    vocabulary: tuple[str, ...]  # the terms that may replace a label in a counterfactual
    seed: int
    drawing: str | None = None  # the JSON of a VectorDrawing, for an image rendered from a PDF


class Scene(NamedTuple):
    """A stored image with its scene graph, or the reason why there is none."""

    sha256: str | None = None
    diagram_type: str | None = None
    graph: str | None = None  # the JSON of a SceneGraph
    crops: tuple[str, ...] = ()  # the SHA-256s of the images that it contains parts of
    rejected: str | None = None
    error: str | None = None  # the unexpected exception that caused `rejected`


class DiagramRenderer(Protocol):
    def render(self, requests: Iterable[RenderRequest]) -> Iterator[Scene]: ...


class FigureParser(Protocol):
    def parse(self, requests: Iterable[ParseRequest]) -> Iterator[list[Scene]]:
        """Yield the scene of each figure, followed by those of its counterfactuals."""
        ...
