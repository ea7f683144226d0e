"""What the benchmarks share: the public data, and the project's own catalog and parameters."""

import argparse
import atexit
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
from kedro.framework.session import KedroSession
from kedro.framework.startup import bootstrap_project
from kedro.utils import load_obj

from scigram.datasets.services import ServiceDataset
from scigram.images.inspection import inspect_image
from scigram.readers.curriculum import read_curriculum

PROJECT = Path(__file__).resolve().parents[1]
BOOKS = {
    "biology": "openstax-concepts-of-biology",
    "physics": "openstax-physics",
    "astronomy": "openstax-astronomy",
    "siyavula": "siyavula-natural-sciences",
}
TUNING_BOOKS = ["biology", "physics"]


def build_argument_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=resolve_path, help="the directory of public data")
    work_help = "a directory for the journal, so that model results are cached"
    parser.add_argument(
        "--work", type=resolve_path, default=create_temp_directory(), help=work_help
    )
    return parser


def resolve_path(path):
    return Path(path).resolve()


def create_temp_directory():
    """Return a new directory that is deleted when the benchmark exits."""
    directory = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    return directory


def load_default_catalog(work=None, **paths):
    """Return the catalog, with parameters as `params:NAME`. Without `work`, the journal is
    empty."""
    bootstrap_project(PROJECT)
    params = {
        key: str(path)
        for key, path in {"data_root": work or create_temp_directory(), **paths}.items()
    }
    return KedroSession.create(PROJECT, runtime_params=params).load_context().catalog


def build_tables(args, book, *tables):
    """Update `tables` for `book`, and return its catalog."""
    work, curriculum = args.work / book, get_book_directory(args.data, book)
    command = [sys.executable, "-m", "kedro", "run", "--to-outputs", ",".join(tables)]
    command += ["--params", f"data_root={work},curriculum={curriculum}"]
    process = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)
    if process.returncode:
        sys.exit(process.stderr)
    return load_default_catalog(work, curriculum=curriculum)


class StageRunner:
    """Runs a stage's nodes in memory, with its default services and options."""

    def __init__(self, name, work):
        self.pipeline = load_obj(f"scigram.pipelines.{name}.pipeline.create_pipeline")()
        catalog, names = load_default_catalog(work), self.pipeline.inputs()
        options = {key: catalog.load(key) for key in names if key.startswith("params:")}
        services = {k: catalog.load(k) for k in names if isinstance(catalog.get(k), ServiceDataset)}
        self.options = SimpleNamespace(**{k.rpartition(".")[2]: v for k, v in options.items()})
        self.services = SimpleNamespace(**services)
        self._name = name

    def run_nodes(self, inputs, *outputs, **options):
        """Return every table from `inputs` to `outputs`, or all of the stage's tables."""
        blocks = vars(self.options) | options
        data = {f"params:{self._name}.{name}": block for name, block in blocks.items()}
        data |= vars(self.services) | inputs
        missing = self.pipeline.only_nodes_with_outputs(*self.pipeline.all_outputs() - {*data})
        for node in (missing.to_outputs(*outputs) if outputs else missing).nodes:
            data |= node.run({name: data[name] for name in node.inputs})
        return data


def get_book_directory(data, book):
    return data / "textbooks" / BOOKS[book]


def read_book(data, book):
    return vars(read_curriculum(get_book_directory(data, book)))


def drop_key_terms(book):
    """Return `book` without key terms. The reader has removed the glossary and markup from its
    text."""
    return {**book, "key_terms": book["key_terms"][:0]}


def read_book_figures(directory):
    """Return the figures in a book's directory, with their `path`."""
    figures = (
        pd.read_json(directory / "figures.jsonl", lines=True).fillna("").drop_duplicates("image")
    )
    return figures.assign(path=[directory / name for name in figures["image"]])


def load_labelled_images(data, store):
    labels = pd.read_json(data / "image_kinds/labels.jsonl", lines=True)
    hashes = [store.put((data / "image_kinds" / name).read_bytes()) for name in labels["image"]]
    return labels.assign(sha256=hashes)


def store_images(paths, store):
    """Store the valid images at `paths`, and return their distinct SHA-256 hashes."""
    files = (path.read_bytes() for path in sorted(paths) if path.is_file())
    return list(
        dict.fromkeys(store.put(data) for data in files if not inspect_image(data).rejected)
    )
