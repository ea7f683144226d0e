"""Kedro's own session and command line, as scripts and other projects use them."""

import os
import re

import pytest
from click.testing import CliRunner
from faults.checks import get_error_message
from fork_server import PYTHONPATH, ForkedProcess
from project import Project

from scigram.cli import main

SCRIPT_HEADER = """
import multiprocessing
import os
from pathlib import Path

from filelock import FileLock, Timeout
from kedro.framework.hooks import hook_impl
from kedro.framework.project import pipelines, settings
from kedro.framework.session import KedroSession
from kedro.framework.startup import bootstrap_project
from kedro.runner import ParallelRunner

multiprocessing.set_start_method("fork")  # or ParallelRunner would import this script again
PROJECT = Path.cwd()
bootstrap_project(PROJECT)
"""
OTHER_DIRECTORY_SCRIPT = """
os.chdir("other")
with KedroSession.create(PROJECT, runtime_params={"synthesis": {"hints": {"facts": 0}}}) as session:
    session.run(pipeline_names=["synthesis"], to_outputs=["caption_drafts"])
assert not {"links", "facts"} & pipelines["synthesis"].to_outputs("hints").inputs()
"""
INTERRUPT_SCRIPT = """
def print_lock_state():
    try:
        with FileLock(PROJECT / "data/.lock", timeout=0):
            print("lock: free")
    except Timeout:
        print("lock: held")

class Interrupt:
    @hook_impl
    def before_node_run(self):
        print_lock_state()
        raise KeyboardInterrupt

settings.HOOKS = (*settings.HOOKS, Interrupt())
try:
    with KedroSession.create() as session:
        session.run(to_outputs=["topics"])
except KeyboardInterrupt:
    print_lock_state()
try:
    settings.SESSION_CLASS.create().run(to_outputs=["topics"])
except KeyboardInterrupt:
    print_lock_state()
"""
USER_PIPELINE = """
from kedro.pipeline import Node, Pipeline

def create_pipeline():
    count = Node(lambda topics: len(topics), "topics", "topic_count")
    show = Node(lambda count: print("topic count:", count), "topic_count", None)
    return Pipeline([count, show])
"""
USER_HOOK = """
    from kedro.framework.hooks import hook_impl

    @hook_impl
    def after_pipeline_run(self):
        print("user hook called")
"""


def run_script(project, body):
    (project.directory / "script.py").write_text(SCRIPT_HEADER + body)
    return project.run_module("script")


def test_plain_session_in_another_directory_records_freshness_in_its_project(rerun):
    other = Project(rerun.directory / "other")
    (other.directory / "conf/base/prompts/caption.txt").unlink()
    result = run_script(rerun, OTHER_DIRECTORY_SCRIPT)
    assert result.returncode == 0, result.stdout
    assert not other.data.exists() and len(rerun.list_table_versions("caption_drafts")) == 2
    log = rerun.run("--to-outputs=caption_drafts", "--params=synthesis.hints.facts=0")
    assert re.search(r"(\d+) of \1 nodes are up to date", log)


def test_lock_is_held_during_a_run_and_released_by_an_interrupt(project):
    output = run_script(project, INTERRUPT_SCRIPT).stdout
    assert re.findall(r"lock: (\w+)", output) == ["held", "free", "held", "free"], output


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("runner=ParallelRunner()", "ParallelRunner is not supported"),
        ("pipeline_names=['facts']", "are not built yet"),
    ],
)
def test_plain_session_refuses_a_run_that_cannot_work(project, arguments, expected):
    result = run_script(project, f"KedroSession.create().run({arguments})")
    assert result.returncode == 1 and expected in result.stdout


def test_named_node_runs_although_it_is_up_to_date(project):
    project.run("--to-outputs=topics")
    project.run("--nodes=split_curriculum")
    assert len(project.list_table_versions("topics")) == 2
    message = get_error_message(project.run_kedro("run", "--nodes=split_curiculum"))
    assert "Did you mean `split_curriculum`" in message


def test_initialized_project_runs_its_own_pipeline_and_hooks(tmp_path):
    def run_kedro(*arguments):
        environment = {**os.environ, "PYTHONPATH": PYTHONPATH}
        result = ForkedProcess(["kedro", *arguments], tmp_path, environment).finish()
        assert result.returncode == 0, result.stdout
        return result.stdout

    assert CliRunner().invoke(main, ["init", str(tmp_path)]).exit_code == 0
    run_kedro("pipeline", "create", "counting")
    package = tmp_path / "src/my_project"
    (package / "pipelines/counting/pipeline.py").write_text(USER_PIPELINE)
    (package / "hooks.py").write_text((package / "hooks.py").read_text() + USER_HOOK)
    log = run_kedro("run", "--pipelines=counting")
    assert re.search(r"topic count: [1-9]", log) and "user hook called" in log
