"""Runs every benchmark, or those named, each in a process of its own, and prints one table."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from peers import PEERS
from results import COLUMNS, RESULTS_VARIABLE, build_row
from rich import box
from rich.console import Console
from rich.table import Column, Table

HERE = Path(__file__).resolve().parent
DATA_OPTIONS = {"whole_run": ["--each-pipeline"]}  # the others take DATA_DIR by itself


def find_benchmarks():
    """Return the names of the scripts that import `report`."""
    reporting = re.compile(r"^from results import .*\breport\b", re.MULTILINE)
    scripts = {file.stem: file.read_text(encoding="utf-8") for file in sorted(HERE.glob("*.py"))}
    return [name for name, text in scripts.items() if reporting.search(text) and "__main__" in text]


def run_benchmark(script, data, peers):
    """Return the result rows of `script`, with a last row for a failure."""
    command = [sys.executable, script, *DATA_OPTIONS.get(script.stem, []), data]
    if peer := PEERS.get(script.stem):
        try:
            command += ["--peer", peer.ensure_installed(peers)]
        except subprocess.CalledProcessError:
            return [build_row(f"{peer.name} could not be installed; the cause is above", "FAILED")]
    with tempfile.TemporaryDirectory() as directory:
        (results := Path(directory, "results.jsonl")).touch()
        environment = os.environ | {RESULTS_VARIABLE: str(results)}
        status = subprocess.run(command, env=environment, stdout=sys.stderr).returncode
        rows = [json.loads(line) for line in results.read_bytes().splitlines()]
    if status:
        return [*rows, build_row(f"ended with status {status}; its output is above", "FAILED")]
    return rows or [build_row("gave no figure; its output is above", "NOT RUN")]


def print_table(results):
    headings = ["benchmark", "measure", "ours", "peer or baseline", "ratio", "target"]
    table = Table(*(Column(name, overflow="fold") for name in headings), box=box.SIMPLE_HEAD)
    for name, rows in results.items():
        for number, row in enumerate(rows):
            table.add_row("" if number else name, *(row[column] for column in COLUMNS))
    console = Console(markup=False, highlight=False, emoji=False)
    console.width = console.width if console.is_terminal else 200
    console.print(table)


def parse_arguments(known_names):
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Names: {', '.join(known_names)}")
    parser.add_argument(
        "data", type=Path, help="the directory of public data (docs/measurements/benchmarks.md)"
    )
    parser.add_argument("names", nargs="*", help="the benchmarks to run; all by default")
    parser.add_argument("--skip", nargs="+", default=[], metavar="NAME", help="leave these out")
    peers_help = "where peers are installed"
    parser.add_argument("--peers", type=Path, default=HERE.parent / "build/peers", help=peers_help)
    args = parser.parse_args()
    if not args.data.is_dir():
        parser.error(f"{args.data} is not a directory. Name the public data: make bench DATA=DIR")
    for name in {*args.names, *args.skip} - {*known_names}:
        parser.error(f"there is no benchmark {name}. Choose from: {', '.join(known_names)}")
    return args


def main():
    args = parse_arguments(known_names := find_benchmarks())
    names = [name for name in args.names or known_names if name not in args.skip]
    results = {name: [build_row("was not finished", "NOT RUN")] for name in names}
    try:
        for name in results:
            print(f"\n== {name} ==", file=sys.stderr)
            results[name] = run_benchmark(HERE / f"{name}.py", args.data, args.peers.absolute())
    finally:  # hours of figures outlive a Ctrl-C
        print_table(results)
    sys.exit(any(rows[-1]["ours"] == "FAILED" for rows in results.values()))


if __name__ == "__main__":
    main()
