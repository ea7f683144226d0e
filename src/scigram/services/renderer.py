"""Renders each synthetic diagram once: the journal stores its graph, the image store its bytes."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import ClassVar

from PIL.Image import Image

from scigram.protocols.scenes import RenderRequest, Scene
from scigram.scene_graphs.rendering.context import RenderError
from scigram.scene_graphs.spec import DiagramSpec
from scigram.services.scene_service import SceneService, build_failed_scene, compute_module_digest
from scigram.storage.images import open_image, write_image


class DiagramRenderer(SceneService):
    failure_reason: ClassVar[str] = "render_failed"
    min_pool_requests: ClassVar[int] = 100

    def get_revision(self) -> str:
        return compute_module_digest("scigram.scene_graphs.rendering.registry")

    def render(self, requests: Iterable[RenderRequest]) -> Iterator[Scene]:
        results = self.generate_scenes(render_scenes, requests, "Rendering diagrams", "diagrams")
        return (scene for (scene,) in results)


def render_scenes(data_root: Path, request: RenderRequest) -> list[Scene]:
    """Return the one scene of `request`, whose image is then in the store."""
    from scigram.scene_graphs.rendering.registry import render_diagram

    crops = set[str]()

    def open_cropped_image(sha256: str) -> Image:
        crops.add(sha256)
        return open_image(data_root, sha256)

    try:
        spec = DiagramSpec.model_validate_json(request.spec)
        data, graph = render_diagram(
            spec, request.seed, open_cropped_image, request.resolution, request.held_out_style
        )
    except RenderError as error:
        return [Scene(rejected=str(error))]
    except BaseException as error:
        return [build_failed_scene(DiagramRenderer.failure_reason, error)]
    sha256 = write_image(data_root, data)
    return [Scene(sha256, graph.diagram_type, graph.model_dump_json(), tuple(sorted(crops)))]
