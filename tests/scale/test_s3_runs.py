import pandas as pd
from kedro.framework.project import configure_project
from runs.conftest import FakeProject

from scigram.runs.session import Session


def test_second_machine_resumes_from_s3(bucket, tmp_path, monkeypatch):
    def make_machine(name):
        project = FakeProject(tmp_path / name, student="unused")
        project.data = project.directory / "copy"
        settings = {"curriculum": "book", "data_root": bucket.url, "working_copy": "copy"}
        project.configure("globals", settings)
        return project

    first, second, notebook = map(make_machine, ("first", "second", "notebook"))
    first.run("--pipelines=facts")
    cost = first.pop_request_counts()
    assert cost["fact"]

    # Its own copy of the book counts as a change, so every node runs, from the journal.
    second.run("--pipelines=facts")
    assert second.pop_request_counts() == cost  # only the first machine's requests
    assert (
        len(second.list_table_versions("facts"))
        == len(bucket.list_directory("02_intermediate/facts.parquet"))
        == 2
    )
    pd.testing.assert_frame_equal(second.read_table("facts"), first.read_table("facts"))

    second.run_module("scigram.cli", "prune", "--delete")
    assert (
        len(bucket.list_directory("02_intermediate/facts.parquet"))
        == len(second.list_table_versions("facts"))
        == 1
    )

    assert "facts" in make_machine("reader").run_module("scigram.cli", "usage").stdout.split()

    monkeypatch.chdir(notebook.directory)
    configure_project("scigram")
    with Session.create(notebook.directory) as session:
        facts = session.load_context().catalog.load("facts")
    pd.testing.assert_frame_equal(facts, first.read_table("facts"))
