from contextlib import suppress
from pathlib import Path
from random import Random

import pandas as pd
import pytest
import yaml
from PIL import Image

from scigram.datasets import QuestionGeneratorsDataset
from scigram.scene_graphs.content.edits import choose_edit
from scigram.scene_graphs.content.practice import create_practice_spec
from scigram.scene_graphs.content.vocabulary import Vocabulary
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.preparation import prepare_graph
from scigram.scene_graphs.rendering.context import RenderError
from scigram.scene_graphs.rendering.registry import RENDERERS, render_diagram

GLOBALS = Path(__file__).parents[2] / "conf/base/globals.yml"
TERMS = "acid basalt cell delta enzyme fossil gene heat ion joule kelp lava mass nerve orbit prism"
VOCABULARY = Vocabulary((*TERMS.split(), "sea floor", "red giant", "food web", "root hair"))
SPEC_COUNT = 5  # of each diagram type


@pytest.fixture(scope="session")
def generators():
    paths = yaml.safe_load(GLOBALS.read_bytes())["question_generators"]
    return QuestionGeneratorsDataset(paths).load()


@pytest.fixture(scope="session")
def scene_graphs():
    """The table of rendered practice diagrams of each type. Two of each have a counterfactual."""
    rows = []
    for diagram_type in RENDERERS:
        for seed in range(SPEC_COUNT):
            random, scene_id = Random(f"{diagram_type} {seed}"), f"{diagram_type}-{seed}"
            spec = create_practice_spec(diagram_type, VOCABULARY, random)
            spec = spec.model_copy(update={"edit": choose_edit(spec, random) if seed < 2 else None})
            with suppress(RenderError):
                rows.append((scene_id, None, render_graph(spec, seed)))
                if spec.edit:
                    edited = spec.model_copy(update={"is_counterfactual": True})
                    rows.append((f"{scene_id}-edited", scene_id, render_graph(edited, seed)))
    table = pd.DataFrame(rows, columns=["scene_id", "counterfactual_of", "graph"])
    return table.assign(sha256=table["scene_id"], content="practice", rejected=None)


@pytest.fixture(scope="session")
def graphs(scene_graphs):
    return [prepare_graph(SceneGraph.model_validate_json(text)) for text in scene_graphs["graph"]]


def render_graph(spec, seed):
    return render_diagram(spec, seed, Image.open).graph.model_dump_json()
