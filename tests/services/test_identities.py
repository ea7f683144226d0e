"""Results survive a move of local files, and do not survive an edit of a user's service."""

import sys
from contextlib import closing
from importlib import import_module

import pytest

from scigram.core.hashing import compute_digest
from scigram.datasets.services import ServiceDataset
from scigram.protocols.models import ChoiceRequest
from scigram.services.local_chat import LocalChat
from scigram.services.student import Student
from scigram.services.trainer import AccelerateTrainer
from scigram.storage import identities
from scigram.storage.journal import JOURNAL_FILE, Journal

SERVICE_SOURCE = '''
from scigram.services.base import Service


class Greeter(Service):
    """Greets."""

    def greet(self, name):
        return self.journalled([name], self.write_greetings, "Greeting")[0].decode()

    def write_greetings(self, names):
        from . import templates

        with (self.data_root / "requests.txt").open("a") as log:
            log.write("x" * len(names))
        yield {key: f"{templates.GREETING}, {name}".encode() for key, name in names.items()}
'''


@pytest.fixture
def load_greeter(tmp_path, monkeypatch):
    """Return a function that writes a user's package and imports its service afresh."""
    package = tmp_path / "src/user_services"
    package.mkdir(parents=True)
    monkeypatch.syspath_prepend(package.parent)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def unload_package():
        for name in [name for name in sys.modules if name.startswith("user_services")]:
            del sys.modules[name]

    def load_service(source=SERVICE_SOURCE, greeting="Hello"):
        (package / "__init__.py").touch()
        (package / "greeter.py").write_text(source)
        (package / "templates.py").write_text(f"GREETING = {greeting!r}")
        unload_package()
        return import_module("user_services.greeter").Greeter(data_root=tmp_path)

    yield load_service
    unload_package()


def count_requests(data_root):
    log = data_root / "requests.txt"
    return len(log.read_text()) if log.exists() else 0


def test_editing_service_or_imported_module_invalidates_results(load_greeter, tmp_path):
    assert load_greeter().greet("Ada") == "Hello, Ada"
    assert load_greeter(greeting="Hi").greet("Ada") == "Hi, Ada"
    assert load_greeter(SERVICE_SOURCE.replace("}, {", "}! {")).greet("Ada") == "Hello! Ada"
    assert load_greeter().greet("Ada") == "Hello, Ada"
    assert count_requests(tmp_path) == 3


def test_editing_comments_and_docstrings_keeps_results(load_greeter, tmp_path):
    load_greeter().greet("Ada")
    load_greeter("# A comment.\n" + SERVICE_SOURCE.replace("Greets.", "Other text.")).greet("Ada")
    assert count_requests(tmp_path) == 1


def test_editing_service_changes_dataset_fingerprint(load_greeter, tmp_path):
    fingerprints = set()
    for greeting in ("Hello", "Hi", "Hello"):
        load_greeter(greeting=greeting)
        dataset = ServiceDataset("user_services.greeter.Greeter", data_root=tmp_path)
        fingerprints.add(dataset.compute_fingerprint())
    assert len(fingerprints) == 2


def test_results_journalled_without_code_digest_are_reused_until_edit(load_greeter, tmp_path):
    key = compute_digest(compute_digest({"service": "Greeter"}, "write_greetings"), "Ada")
    with closing(Journal(tmp_path / JOURNAL_FILE)) as journal:
        journal.write_results({key: b"Stored, Ada"})
    assert load_greeter().greet("Ada") == "Stored, Ada"
    assert load_greeter(greeting="Hi").greet("Ada") == "Hi, Ada"


def test_local_model_keeps_results_after_move_but_not_after_weight_change(tmp_path, monkeypatch):
    requested_keys = []

    def score_choices(self, requests):
        requested_keys.extend(requests)
        yield {key: [0.5, 0.5] for key in requests}

    def ask_model(project):
        model = LocalChat(data_root=project / "data", model=str(project / "model"))
        model.choose([ChoiceRequest("Which?", ("A", "B"))], "Choosing")

    monkeypatch.setattr(LocalChat, "score_choices", score_choices)
    project = tmp_path / "project"
    (project / "model").mkdir(parents=True)
    (project / "model/config.json").write_text("{}")
    (project / "model/model.safetensors").write_bytes(b"weights")
    ask_model(project)
    project = project.rename(tmp_path / "renamed")
    ask_model(project)
    assert len(requested_keys) == 1

    (project / "model/model.safetensors").write_bytes(b"WEIGHTS")
    ask_model(project)
    assert len(requested_keys) == 2


def test_unchanged_files_are_read_once(tmp_path, monkeypatch):
    read_paths = []
    monkeypatch.setattr(identities, "compute_file_digest", read_paths.append)
    path = tmp_path / "weights"
    path.write_bytes(b"weights")
    for _ in range(2):
        identities.compute_files_digest(tmp_path, [path])
    assert read_paths == [path]


def test_stage_of_local_student_keeps_its_directory_after_move(tmp_path):
    def get_stage_directory(project):
        student = Student(data_root=project / "data", model=str(project / "model"))
        trainer = AccelerateTrainer(data_root=project / "data")
        return trainer._resolve_directory("vit", (student.weights(), None, []), {})

    project = tmp_path / "project"
    (project / "model").mkdir(parents=True)
    (project / "model/config.json").write_text("{}")
    directory = get_stage_directory(project)
    project = project.rename(tmp_path / "renamed")
    assert get_stage_directory(project) == directory

    (project / "model/config.json").write_text("{ }")
    assert get_stage_directory(project) != directory
