import importlib
import shutil
import venv
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
SCRIPTS = {
    "good": "report('Speed [fast]', '3/s', '1/s', '3x', '>= 2x')",
    "broken": "report('First half', 0.5); sys.exit(3)",
    "silent": "pass",
    "download": "report('Peer', sys.argv[sys.argv.index('--peer') + 1].split('/')[-3])",
    "papers": "report('Never reached', 1)",
    "slow": "report('Skipped', 1)",
}


@pytest.fixture
def run_all(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    return importlib.import_module("run_all")


def test_no_benchmark_is_left_out_of_the_table(run_all, tmp_path, monkeypatch, capfd):
    for name, body in SCRIPTS.items():
        head = "import sys\nfrom results import report\nif __name__ == '__main__':\n"
        (tmp_path / f"{name}.py").write_text(f"{head}    {body}\n")
    shutil.copy(BENCHMARKS / "results.py", tmp_path)
    (tmp_path / "peers/img2dataset").mkdir(parents=True)
    (tmp_path / "peers/img2dataset/installed").touch()
    without_pip = venv.EnvBuilder(symlinks=True)
    monkeypatch.setattr(venv, "create", lambda folder, **_: without_pip.create(folder))
    monkeypatch.setattr(run_all, "HERE", tmp_path)
    options = [f"--peers={tmp_path / 'peers'}", "--skip", "slow"]
    monkeypatch.setattr("sys.argv", ["run_all", str(tmp_path), *options])
    with pytest.raises(SystemExit) as end:
        run_all.main()
    table = " ".join(capfd.readouterr().out.split())
    assert end.value.code
    assert "good Speed [fast] 3/s 1/s 3x >= 2x" in table
    assert "broken First half 0.5 ended with status 3; its output is above FAILED" in table
    assert "silent gave no figure; its output is above NOT RUN" in table
    assert "download Peer img2dataset" in table
    assert "papers pymupdf4llm could not be installed; the cause is above FAILED" in table
    assert not (tmp_path / "peers/pymupdf4llm/installed").exists()
    assert "Skipped" not in table


def test_the_index_lists_every_benchmark(run_all):
    index = (BENCHMARKS.parent / "docs/measurements/benchmarks.md").read_text(encoding="utf-8")
    assert [name for name in run_all.find_benchmarks() if f"`{name}`" not in index] == []
    assert {*run_all.PEERS, *run_all.DATA_OPTIONS} <= {*run_all.find_benchmarks()}
