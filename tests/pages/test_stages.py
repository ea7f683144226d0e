import json

from kedro.pipeline import Pipeline

from scigram.pipeline_registry import register_pipelines
from scigram.runs.stages import DEFAULT_STAGES
from scigram.runs.usage import USAGE_FILE, UsageMeter


def test_each_stage_is_a_namespace_that_keeps_the_catalog_names(make_catalog):
    pipelines = register_pipelines()
    assert {node.namespace for node in pipelines["__default__"].nodes} == set(DEFAULT_STAGES)
    all_nodes = sum(pipelines.values(), Pipeline([]))
    assert all(node.namespace in node.tags for node in all_nodes.nodes)
    catalog = make_catalog()
    assert not [name for name in all_nodes.datasets() if name not in catalog]


def test_every_node_has_a_docstring():
    all_nodes = sum(register_pipelines().values(), Pipeline([]))
    functions = {node.name: getattr(node.func, "func", node.func) for node in all_nodes.nodes}
    assert [name for name, function in functions.items() if not function.__doc__] == []


def test_usage_file_has_node_names_without_the_namespace(tmp_path):
    (node,) = register_pipelines()["documents"].only_nodes("documents.parse_papers").nodes
    UsageMeter(tmp_path, node, "run").close(finished=True)
    row = json.loads((tmp_path / USAGE_FILE).read_text())
    assert (row["stage"], row["node"]) == ("documents", "parse_papers")
