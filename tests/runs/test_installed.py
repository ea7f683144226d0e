"""Use from a wheel, away from the repository."""

import os
import subprocess
import sys
import zipfile

import pytest
from click.testing import CliRunner
from hatchling.builders.wheel import WheelBuilder
from project import ROOT

from scigram.cli import main


def read_files(directory):
    paths = (path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def run_init(directory):
    return CliRunner().invoke(main, ["init", str(directory)])


def test_wheel_creates_a_runnable_project(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    site, project = tmp_path / "site", tmp_path / "my project [2]"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)

    def run_python(*arguments, directory=project):
        environment = {**os.environ, "PYTHONPATH": str(site)}
        command = [sys.executable, *arguments]
        result = subprocess.run(
            command, cwd=directory, env=environment, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout + result.stderr

    assert str(site) in run_python(
        "-c", "import scigram; print(scigram.__file__)", directory=tmp_path
    )
    output = run_python("-m", "scigram.cli", "init", project.name, directory=tmp_path)
    assert "conf/local/globals.yml" in output and "logging" not in output
    run_init(tmp_path / "from the checkout")
    assert read_files(project) == read_files(tmp_path / "from the checkout")
    assert "topics" in run_python("-m", "kedro", "run", "--to-outputs=topics")
    (project / "pyproject.toml").unlink()  # as beside the archive that `kedro package` writes
    packaged = run_python("-m", "scigram", "--to-outputs=topics")
    assert "1 of 1 nodes are up to date" in packaged and "Could not find" not in packaged


def test_init_keeps_existing_files(tmp_path):
    user_files = {"book.md": b"# Rocks", ".gitignore": b"secret"}
    for name, data in user_files.items():
        (tmp_path / name).write_bytes(data)
    assert run_init(tmp_path).exit_code == run_init(tmp_path).exit_code == 0
    assert user_files.items() <= read_files(tmp_path).items()
    assert list(read_files(tmp_path / "conf/local")) == [".gitkeep"]


@pytest.mark.parametrize("name", ["pyproject.toml", "conf/base/globals.yml"])
def test_init_replaces_no_file(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("mine")
    result = run_init(tmp_path)
    assert result.exit_code == 1 and name in result.output
    assert read_files(tmp_path) == {name: b"mine"}
