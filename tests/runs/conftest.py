import json
import os
import shutil
from collections import Counter

import pytest
from fakes import REQUEST_LOG_FILE
from filelock import FileLock
from project import SAMPLE, Project

from scigram.core.hashing import compute_stat_digest

FIGURES = ["animal-cell", "parts-of-a-plant", "leaf-cross-section", "parts-of-a-flower"]


class FakeProject(Project):
    """One lesson as the user's own book, with scripted models and a tiny student."""

    uses_fork_server = True

    def __init__(self, directory, student):
        super().__init__(directory)
        self._initial_stamp = None
        self.lesson = directory / "book/lessons/life/cells.md"
        self.lesson.parent.mkdir(parents=True)
        (directory / "book/images").mkdir()
        shutil.copy(SAMPLE / "lessons/life-science/cells-and-plants.md", self.lesson)
        for name in FIGURES:
            shutil.copy(SAMPLE / f"images/{name}.png", directory / "book/images")
        self.configure("globals", {"curriculum": "book"})
        self.catalog = {
            "term_encoder": make_service_entry("fakes.FakeTermEncoder"),
            "fact_writer": make_service_entry("fakes.FakeChat", role="writer"),
            "fact_checker": make_service_entry("fakes.FakeFactChecker"),
            "image_encoder": make_service_entry("fakes.FakeImageEncoder"),
            "diagram_classifier": make_service_entry("fakes.FakeImageEncoder"),
            "teacher": make_service_entry("fakes.FakeChat", role="teacher"),
            "verifier": make_service_entry("fakes.FakeChat", role="teacher"),
            "student": make_service_entry("scigram.services.student.Student", model=str(student)),
            "trainer": make_service_entry("fakes.InProcessTrainer"),
        }
        self.configure("catalog", self.catalog)
        teacher = {"captions": {"per_diagram": 3}, "questions": {"per_diagram": 5}}
        teacher["checks"] = {"calibration_questions": 0}  # the fake verifier is at chance
        self.set_defaults("synthesis", synthesis=teacher)

    def start_from(self, other):
        """Copy the saved tables of the project directory `other`, and return this project.

        A book at another path would outdate every node, so its book is read until this one changes.
        """
        shutil.copytree(other / "data", self.data)
        (self.directory / "current-book").symlink_to(other / "book")
        self.configure("globals", {"curriculum": "current-book"})
        self._initial_stamp = self._compute_book_stamp()
        return self

    def build_environment(self, environment):
        if self._initial_stamp and self._initial_stamp != self._compute_book_stamp():
            (self.directory / "current-book").unlink()
            (self.directory / "current-book").symlink_to("book")
        return super().build_environment(environment)

    def _compute_book_stamp(self):
        return compute_stat_digest((self.directory / "book").rglob("*"))

    def pop_request_counts(self):
        """Return the count of uncached requests by kind since the last call."""
        file = self.data / REQUEST_LOG_FILE
        kinds = file.read_text().split() if file.exists() else []
        file.unlink(missing_ok=True)
        return Counter(kinds)


def make_service_entry(name, **settings):
    entry = {"type": "scigram.datasets.ServiceDataset", "data_root": "${globals:data_root}"}
    return {**entry, "service": name, **settings}


@pytest.fixture
def project(tmp_path, tiny_model):
    return FakeProject(tmp_path, tiny_model("smolvlm"))


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    """The directory of the one run that all xdist workers start from. No test may change it."""
    base = tmp_path_factory.getbasetemp()
    directory = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "first_run"
    with FileLock(directory.with_suffix(".lock")):
        if not (directory / "outcome.json").exists():
            shutil.rmtree(directory, ignore_errors=True)
            project = FakeProject(directory, student="unused")
            project.uses_fork_server = (
                False  # so that it shows what the imports print, and has its own hashes
            )
            log = project.run("--pipeline=synthesis")
            cost, project.uses_fork_server = project.pop_request_counts(), True
            project.run("--pipelines=dataset")  # the few nodes that synthesis does not need
            (directory / "outcome.json").write_text(json.dumps([log, cost]))
    return directory


@pytest.fixture(scope="session")
def built(first_run, tmp_path_factory, tiny_model):
    """A project after `kedro run --pipeline=synthesis`, with that run's log and request counts."""
    project = FakeProject(tmp_path_factory.mktemp("built"), tiny_model("smolvlm"))
    project.log, cost = json.loads((first_run / "outcome.json").read_text())
    project.cost = Counter(cost)
    return project.start_from(first_run)


@pytest.fixture
def rerun(first_run, project):
    """A project of its own that starts from the same saved tables as `built`, all up to date."""
    return project.start_from(first_run)
