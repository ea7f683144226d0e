"""The notebooks, run from top to bottom on scripted and tiny models."""

import os
import re
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from project import PYTHONPATH, ROOT

from scigram.gates import kept


def execute_notebook(name, project, monkeypatch, **parameters):
    """Execute the notebook `name`, and return its text output."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONPATH", PYTHONPATH)
    notebook = nbformat.read(ROOT / "notebooks" / name, as_version=4)
    (cell,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
    cell.source += "".join(f"\n{key} = {value!r}" for key, value in parameters.items())
    directory = project.directory / "notebooks"
    directory.mkdir()
    NotebookClient(notebook, resources={"metadata": {"path": directory}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    text = "".join(output.get("text", "") for output in outputs)
    assert not re.search("Error|command not found", text), text  # a failed `!` stops no cell
    return text


def test_gate_retuning_notebook_makes_no_uncached_request(rerun, monkeypatch):
    text = execute_notebook("explore-and-retune.ipynb", rerun, monkeypatch)
    generated = kept(rerun.read_table("questions")).query("kind == 'generated'")
    assert f"before, {len(generated)} after" in text and "min_key_lead: 0.5" in text
    assert (generated["key_lead"] >= 0.5).all()
    assert rerun.pop_request_counts() == {}


def test_own_material_notebook_generates_questions(project, monkeypatch, tiny_model):
    teacher = str(tiny_model("smolvlm"))
    text = execute_notebook("your-own-material.ipynb", project, monkeypatch, TEACHER=teacher)
    assert "chainring" in text
    assert re.search(r"Key: \w+", text)
    assert "Sprocket" in (project.data / "own/03_primary/export/llava/vit.json").read_text()
