"""The tables of different students do not replace each other."""

import pytest
import yaml
from kedro.pipeline import Pipeline
from project import Project

from scigram.core.errors import UserError
from scigram.pipeline_registry import register_pipelines
from scigram.runs.config import ConfigLoader
from scigram.settings import CONFIG_LOADER_ARGS


@pytest.fixture
def conf(tmp_path):
    return Project(tmp_path).directory / "conf"


def load_config(conf, environment=None, **params):
    return ConfigLoader(str(conf), environment, runtime_params=params, **CONFIG_LOADER_ARGS)


def test_every_table_that_depends_on_the_student_has_its_own_path(conf):
    default, parts = (load_config(conf, name)["catalog"] for name in (None, "parts"))
    changed = {n for n in default if default[n].get("filepath") != parts[n].get("filepath")}
    nodes = Pipeline(
        {node for pipeline in register_pipelines().values() for node in pipeline.nodes}
    )
    trained = nodes.from_inputs("trainer").all_outputs()
    assert changed == trained and {"scores", "tuned_models", "ablation_scores"} <= trained
    assert parts["results"]["filepath"].endswith("08_reporting/parts/results.md")


@pytest.mark.parametrize(
    ("files", "params", "expected"),
    [
        ({"catalog": {"student": {"type": "MemoryDataset"}}}, {}, "custom"),
        ({"parameters": {"training": {"stages": ["vit"]}}}, {}, "custom"),
        ({"parameters": {"training": {}}, "globals": {"data_root": "other"}}, {}, "."),
        ({"globals": {"level": "college"}}, {}, "."),
        ({"parameters": {"training": {}}}, {"experiment": 2}, "2"),
    ],
)
def test_environment_that_changes_the_student_is_an_experiment(conf, files, params, expected):
    (conf / "custom").mkdir()
    for kind, values in files.items():
        (conf / f"custom/{kind}.yml").write_text(yaml.safe_dump(values))
    assert load_config(conf, "custom", **params)["globals"]["experiment"] == expected


def test_experiment_that_is_a_path_is_refused(conf):
    with pytest.raises(UserError, match="`experiment` cannot be"):
        load_config(conf, experiment="../01_raw")
