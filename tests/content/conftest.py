from pathlib import Path

import pytest
import yaml

from scigram.pipelines.synthesis.relations.options import RelationOptions, SyntheticDiagramOptions

PARAMETERS_PATH = Path(__file__).parents[2] / "conf/base/parameters_relations.yml"


@pytest.fixture(scope="session")
def diagram_options():
    parameters = yaml.safe_load(PARAMETERS_PATH.read_text())
    return SyntheticDiagramOptions(**parameters["synthetic_diagrams"])


@pytest.fixture(scope="session")
def relation_options():
    return RelationOptions(**yaml.safe_load(PARAMETERS_PATH.read_text())["relations"])
