import importlib
import sys
from functools import partial

import pandas as pd
import pytest
from kedro.pipeline import Node, Pipeline

from scigram.core.import_graph import ImportGraph
from scigram.datasets import ServiceDataset
from scigram.runs.freshness import Freshness

PACKAGE_FILES = {
    "__init__.py": "",
    "pipeline.py": "from own_project import first, second\n",
    "first/__init__.py": "from .nodes import make_table\n",
    "first/nodes.py": "import pandas as pd\n"
    "def make_table(count, offset=0):\n"
    "    from ..shared import (  # deferred (not at import)\n        START,\n    )\n"
    "    return pd.DataFrame({'number': range(START, count + offset)})\n",
    "first/words/english.txt": "cell",
    "first/README.md": "",
    "second.py": "def copy_table(table, service):\n    return table\n",
    "shared.py": "START = 0\n",
    "service.py": "from scigram.services.search.source import Source\nclass Own(Source): ...\n",
}


@pytest.fixture
def package(harness, tmp_path_factory, monkeypatch):
    """The directory of a user's package, whose two independent nodes have run."""
    directory = tmp_path_factory.mktemp("src") / "own_project"
    for name, text in PACKAGE_FILES.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    monkeypatch.syspath_prepend(directory.parent)
    modules = importlib.import_module("own_project.pipeline")
    harness.entries["search"] = ServiceDataset(
        "scigram.services.search.combined.SearchSources",
        data_root=harness.root,
        sources=[{"service": "own_project.service.Own"}],
    )
    harness.nodes = [
        harness.nodes[0],
        Node(modules.first.make_table, "params:count", "numbers", name="first"),
        Node(modules.second.copy_table, ["diagrams", "search"], "copies", name="second"),
    ]
    harness.run_pipeline()
    yield directory
    for name in [name for name in sys.modules if name.startswith("own_project")]:
        del sys.modules[name]


def list_outdated_nodes(harness):
    return [
        node.name
        for node in Freshness(harness.create_catalog()).find_outdated_nodes(Pipeline(harness.nodes))
    ]


def test_edit_outdates_only_the_nodes_that_depend_on_the_file(harness, package):
    expected_nodes = {
        "first/nodes.py": ["first"],
        "shared.py": ["first"],
        "first/words/english.txt": ["first"],
        "second.py": ["second"],
        "service.py": ["second"],
        "pipeline.py": [],
        "first/README.md": [],
    }
    for name, expected in expected_nodes.items():
        (package / name).write_text(PACKAGE_FILES[name] + "\nEDITED = True\n")
        assert list_outdated_nodes(harness) == expected, name
        (package / name).write_text(PACKAGE_FILES[name])
    assert list_outdated_nodes(harness) == []


def test_changed_partial_argument_outdates_the_node(harness, package):
    function = harness.nodes[1].func
    harness.nodes = [Node(partial(function, offset=1), "params:count", "numbers", name="first")]
    harness.run_pipeline()
    assert list_outdated_nodes(harness) == []
    harness.nodes = [Node(partial(function, offset=2), "params:count", "numbers", name="first")]
    assert list_outdated_nodes(harness) == ["first"]


def test_changed_helper_of_a_notebook_function_outdates_the_node(harness):
    notebook = {"__name__": "notebook_cell", "pd": pd}
    exec("def get_start(): return 0", notebook)
    exec("def make_table(count): return pd.DataFrame({'n': [get_start(), count]})", notebook)
    harness.nodes = [Node(notebook["make_table"], "params:count", "numbers", name="cell")]
    harness.run_pipeline()
    assert list_outdated_nodes(harness) == []
    exec("def get_start(): return 1", notebook)
    assert list_outdated_nodes(harness) == ["cell"]


def test_dependencies_include_dynamic_imports_and_exclude_unrelated_code():
    find_dependencies = ImportGraph({"scigram"}).find_dependencies
    assert "scigram.readers.markdown" in find_dependencies("scigram.readers.curriculum")
    assert "scigram.trainer.loop" in find_dependencies("scigram.services.trainer")
    modules = find_dependencies("scigram.pipelines.facts.planning")
    assert "scigram.gates" in modules
    assert not [name for name in modules if not name.startswith("scigram")]
    assert not modules & {"scigram.runs.freshness", "scigram.pipelines.facts.writing"}
