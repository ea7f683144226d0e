import pandas as pd
import pytest

from scigram.scene_graphs.spec import DiagramSpec, Edit, Link
from scigram.services.image_store import ImageStore
from scigram.services.renderer import DiagramRenderer

LINKS = (Link(source=0, target=1), Link(source=1, target=2))


@pytest.fixture
def store(tmp_path):
    return ImageStore(data_root=tmp_path)


@pytest.fixture
def renderer(tmp_path):
    return DiagramRenderer(data_root=tmp_path)


@pytest.fixture
def build_specs():
    def build_spec_table(*updates, held_out=()):
        """Return `diagram_specs` with one chain for each of `updates` to its fields."""
        chain = DiagramSpec(diagram_type="chain", labels=("Seed", "Root", "Leaf"), links=LINKS)
        rows = [
            {
                "spec_id": str(index),
                "topic_id": 0,
                "diagram_type": "chain",
                "content": "practice",
                "spec": chain.model_copy(update=update).model_dump_json(),
                "seed": index,
                "held_out": index in held_out,
            }
            for index, update in enumerate(updates)
        ]
        return pd.DataFrame(rows)

    return build_spec_table


@pytest.fixture
def reversal():
    return {"edit": Edit(kind="reverse_links", indexes=(0, 1))}
