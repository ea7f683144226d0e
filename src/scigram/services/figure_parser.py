"""Parses each figure once: the journal stores its graphs, the image store its counterfactuals."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import ClassVar

from PIL.Image import Image

from scigram.core.hashing import compute_digest
from scigram.images.decoding import decode, encode_png
from scigram.images.drawing import VectorDrawing
from scigram.images.svg import is_svg
from scigram.protocols.scenes import ParseRequest, Scene
from scigram.scene_graphs.graph import SceneGraph
from scigram.services.scene_service import SceneService, build_failed_scene, compute_module_digest
from scigram.storage.images import read_image, write_image

MODULES = (
    "scigram.scene_graphs.parsing.figure",
    "scigram.scene_graphs.parsing.counterfactuals",
    "scigram.images.svg_drawing",
)


class FigureParser(SceneService):
    failure_reason: ClassVar[str] = "parse_failed"
    min_pool_requests: ClassVar[int] = 24

    def get_revision(self) -> str:
        return compute_digest([compute_module_digest(module) for module in MODULES])

    def parse(self, requests: Iterable[ParseRequest]) -> Iterator[list[Scene]]:
        return self.generate_scenes(parse_scenes, requests, "Parsing figures", "images")


def parse_scenes(data_root: Path, request: ParseRequest) -> list[Scene]:
    """Return the scene of the figure, followed by those of its counterfactuals."""
    from scigram.scene_graphs.parsing.figure import parse_figure

    data = read_image(data_root, request.image)
    image = decode(data)
    try:
        drawing = _load_drawing(request, data, image.size)
        graph = parse_figure(image, list(request.lines), request.book_text, drawing)
    except BaseException as error:
        return [build_failed_scene(FigureParser.failure_reason, error)]
    counterfactuals = _store_counterfactuals(data_root, request, image, graph)
    return [_build_scene(request.image, graph), *counterfactuals]


def _load_drawing(
    request: ParseRequest, data: bytes, size: tuple[int, int]
) -> VectorDrawing | None:
    from scigram.images.svg_drawing import extract_svg_drawing

    if request.drawing:
        return VectorDrawing.model_validate_json(request.drawing)
    return extract_svg_drawing(data, size) if is_svg(data) else None


def _store_counterfactuals(
    data_root: Path, request: ParseRequest, image: Image, graph: SceneGraph
) -> list[Scene]:
    from scigram.scene_graphs.parsing.counterfactuals import create_counterfactuals

    if not request.counterfactual_count:
        return []
    random = Random(compute_digest(request.seed, request.image))
    try:
        drawings = create_counterfactuals(
            image, graph, random, request.counterfactual_count, request.vocabulary
        )
    except BaseException as error:
        return [build_failed_scene("render_failed", error)]
    return [
        _build_scene(write_image(data_root, encode_png(edited_image)), edited_graph)
        for edited_image, edited_graph in drawings
    ]


def _build_scene(sha256: str, graph: SceneGraph) -> Scene:
    return Scene(sha256, graph.diagram_type, graph.model_dump_json())
