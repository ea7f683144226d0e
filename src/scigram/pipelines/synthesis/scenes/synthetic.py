"""Scene graphs of synthetic diagrams."""

from collections.abc import Iterator
from itertools import tee
from typing import Any

import pandas as pd
from pydantic import ValidationError

from scigram.core.cost_drivers import CostDrivers
from scigram.core.tables import iterate_records
from scigram.pipelines.synthesis.scenes.options import RenderingOptions
from scigram.pipelines.synthesis.scenes.table import build_scene_table
from scigram.protocols.scenes import DiagramRenderer, RenderRequest
from scigram.scene_graphs.spec import DiagramSpec


@CostDrivers(image_column="sha256")
def render_diagrams(
    diagram_specs: pd.DataFrame,
    held_out: pd.DataFrame,
    renderer: DiagramRenderer,
    options: RenderingOptions,
) -> pd.DataFrame:
    """Return a scene for each spec, and a second one, its counterfactual, if it has an `edit`.

    No figure of `held_out` is cropped.
    """
    plans = _plan_scenes(diagram_specs, set(held_out["sha256"]), options.resolution)
    planned, requested = tee(plans)
    scenes = renderer.render(request for _, request in requested)
    return build_scene_table(
        scene._asdict() | {"crops": " ".join(scene.crops) or None} | row
        for scene, (row, _) in zip(scenes, planned, strict=True)
    )


def _plan_scenes(
    specs: pd.DataFrame, held_out: set[str], resolution: int
) -> Iterator[tuple[dict[str, Any], RenderRequest]]:
    """Yield the columns of each scene that are known before rendering, and its request."""
    for record in iterate_records(specs):
        spec = _parse_spec(record["spec"])
        images = tuple(image for image in spec.images if image not in held_out)
        scene_id = f"synthetic-{record['spec_id']}"
        row = {
            name: record[name]
            for name in ("spec_id", "topic_id", "diagram_type", "content", "held_out")
        }
        row |= {"scene_id": scene_id, "origin": "synthetic"}
        counterfactual = {"scene_id": f"{scene_id}-counterfactual", "counterfactual_of": scene_id}
        for is_counterfactual in (False, True) if spec.edit else (False,):
            drawn = spec.model_copy(
                update={"images": images, "is_counterfactual": is_counterfactual}
            )
            request = RenderRequest(
                drawn.model_dump_json(exclude_defaults=True),
                int(record["seed"]),
                resolution,
                bool(record["held_out"]),
                images,
            )
            yield (row | counterfactual if is_counterfactual else row), request


def _parse_spec(text: str) -> DiagramSpec:
    """Return the spec of `text`. Invalid JSON gives one without labels, which renderers reject."""
    try:
        return DiagramSpec.model_validate_json(text)
    except ValidationError:
        return DiagramSpec(diagram_type="chain", labels=())
