"""Which nodes run when some are named, and when the user has saved a table."""

import pandas as pd
import pytest
from kedro.io import DataCatalog
from kedro.pipeline import Node, Pipeline

from scigram.datasets import TableDataset
from scigram.runs.freshness import Freshness
from scigram.runs.schedule import schedule_all_nodes, schedule_outdated_nodes


def make_table(value):
    return pd.DataFrame({"value": [str(value)]})


PIPELINE = Pipeline(
    [
        Node(make_table, "params:seed", "a", name="first"),
        Node(make_table, "a", "b", name="second"),
        Node(make_table, "b", "c", name="third"),
    ]
)


@pytest.fixture
def open_catalog(tmp_path):
    def open_catalog(seed=0):
        tables = {name: TableDataset(str(tmp_path / f"{name}.parquet")) for name in "abc"}
        catalog = DataCatalog(tables)
        catalog["params:seed"] = seed
        return catalog

    return open_catalog


def build_tables(catalog):
    for node in PIPELINE.nodes:
        (output,) = node.outputs
        catalog[output].made_from = Freshness(catalog).compute_input_fingerprints(node)
        catalog.save(output, make_table(output))


def list_scheduled_nodes(catalog, requested=PIPELINE, forced_names=()):
    schedule = schedule_outdated_nodes(requested, PIPELINE, catalog, forced_names)
    return sorted(node.name for node in schedule.reasons)


def test_forced_node_and_its_descendants_are_scheduled(open_catalog):
    build_tables(open_catalog())
    assert list_scheduled_nodes(open_catalog()) == []
    requested = PIPELINE.from_nodes("second")
    assert list_scheduled_nodes(open_catalog(), requested, ["second"]) == ["second", "third"]


def test_user_table_is_rebuilt_only_if_its_node_is_named(open_catalog):
    open_catalog().save("b", make_table("mine"))
    assert list_scheduled_nodes(open_catalog(), PIPELINE.only_nodes("third")) == ["third"]
    assert "second" not in list_scheduled_nodes(open_catalog())
    assert "second" in list_scheduled_nodes(
        open_catalog(), PIPELINE.only_nodes("second"), ["second"]
    )


def test_outdated_edit_upstream_of_a_named_node_is_kept(open_catalog):
    build_tables(open_catalog())
    open_catalog().save("b", make_table("edited"))
    requested = PIPELINE.from_nodes("third")
    assert list_scheduled_nodes(open_catalog(seed=1), requested, ["third"]) == ["third"]
    assert list_scheduled_nodes(open_catalog(seed=1)) == ["first", "second", "third"]


def test_plain_session_is_warned_of_outdated_inputs(open_catalog):
    build_tables(open_catalog())
    requested = PIPELINE.only_nodes("third")
    assert not schedule_all_nodes(requested, PIPELINE, open_catalog()).has_outdated_inputs
    schedule = schedule_all_nodes(requested, PIPELINE, open_catalog(seed=1))
    assert schedule.has_outdated_inputs and list(schedule.reasons) == requested.nodes
