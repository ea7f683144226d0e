"""A small pipeline on the product's own catalog types, run in process."""

import hashlib
import json
from pathlib import Path

import pandas as pd
import pytest
from kedro.framework.hooks.manager import _create_hook_manager
from kedro.io import DataCatalog, Version
from kedro.io.core import generate_timestamp
from kedro.pipeline import Node, Pipeline
from kedro.runner import SequentialRunner
from pydantic import BaseModel

from scigram.core.cost_drivers import CostDrivers
from scigram.core.options import Sampling
from scigram.datasets import ImageDataset, PromptDataset, ServiceDataset, TableDataset
from scigram.protocols.models import ChatRequest, ChatResponse
from scigram.runs.estimation.estimator import estimate_run_cost
from scigram.runs.runner import IncrementalRunner
from scigram.services.chat import ChatService

SAMPLING = Sampling(max_tokens=200)


class HashChat(ChatService):
    """Responds with one or three words, by the prompt's hash."""

    extra_body: dict = {}  # noqa: RUF012

    def generate_responses(self, requests):
        for key, request in requests.items():
            word = hashlib.sha256(request.prompt.encode()).hexdigest()
            words = [f"{word}{n}" for n in range(1 + 2 * (word < "8"))]
            if "fail" in request.prompt and request.prompt.endswith(" 5"):
                raise RuntimeError("The model failed")
            with (self.data_root / "requests.txt").open("a") as request_log:
                print(request.prompt.split()[0], file=request_log)
            yield {key: ChatResponse(" ".join(words), True, len(words), prompt_tokens=10)}


class HintOptions(BaseModel):
    max_diagrams: int | None = None


@CostDrivers(image_column="sha256")
def store_diagrams(store, count):
    return pd.DataFrame({"sha256": [store.put(f"{count} {n}".encode()) for n in range(count)]})


@CostDrivers(max_rows_option="max_diagrams")
def select_hints(diagrams, options):
    return diagrams.reset_index(names="number").head(options.max_diagrams or len(diagrams))


def describe_hints(hints, model, prompt):
    requests = [ChatRequest(prompt.fill(n=row.number), SAMPLING) for row in hints.itertuples()]
    return hints.assign(text=[response.text for response in model.generate(requests, "Describing")])


def check_words(descriptions, model, prompt):
    words = descriptions.assign(word=descriptions["text"].str.split()).explode("word")
    requests = [ChatRequest(prompt.fill(n=word), SAMPLING) for word in words["word"]]
    return words.assign(
        verdict=[response.text for response in model.generate(requests, "Checking")]
    )


NODES = [
    Node(
        store_diagrams, ["image_store", "params:count"], "diagrams", name="draw", tags="retrieval"
    ),
    Node(
        select_hints, ["diagrams", "params:synthesis.hints"], "hints", name="hint", tags="synthesis"
    ),
    Node(
        describe_hints, ["hints", "model", "first"], "described", name="describe", tags="synthesis"
    ),
    Node(check_words, ["described", "model", "second"], "checked", name="check", tags="synthesis"),
]


class PipelineHarness:
    """Set the attributes, then run the pipeline or estimate its cost."""

    def __init__(self, root: Path):
        self.root, self.nodes, self.entries = root, list(NODES), {}
        self.diagram_count, self.max_diagrams, self.settings = 4, None, {}
        self.prompts = {"first": "describe {{ n }}", "second": "check {{ n }}"}

    def create_catalog(self):
        version, root = Version(None, generate_timestamp()), self.root
        entries = {
            "image_store": self.create_service("scigram.services.image_store.ImageStore"),
            "model": ServiceDataset("scigram.services.base.Service", data_root=root),
        }
        entries["model"].service = HashChat(data_root=root, **self.settings)
        for name in (name for node in self.nodes for name in node.outputs):
            file = {"filepath": f"{root}/03_primary/{name}.parquet", "version": version}
            has_images = name == "diagrams"
            entries[name] = (
                ImageDataset(data_root=root, **file) if has_images else TableDataset(**file)
            )
        for name, text in self.prompts.items():
            (root / name).write_text(text)
            entries[name] = PromptDataset(str(root / name), ["n"])
        catalog = DataCatalog(entries | self.entries)
        catalog["params:count"] = self.diagram_count
        catalog["params:synthesis.hints"] = HintOptions(max_diagrams=self.max_diagrams)
        return catalog

    def create_service(self, name):
        return ServiceDataset(name, data_root=self.root)

    def run_pipeline(self):
        pipeline = Pipeline(self.nodes)
        runner = IncrementalRunner(SequentialRunner(), pipeline)
        runner.run(pipeline, self.create_catalog(), _create_hook_manager())

    def estimate_cost(self, size=1):
        pipeline = Pipeline(self.nodes)
        return estimate_run_cost(pipeline, pipeline, self.create_catalog(), self.root, size)

    def pop_request_counts(self):
        """Return the number of uncached requests of each prompt since the last call."""
        file = self.root / "requests.txt"
        words = file.read_text().split() if file.exists() else []
        file.unlink(missing_ok=True)
        return pd.Series(words).value_counts().to_dict()

    def downgrade_lineage_files(self):
        for file in self.root.rglob("lineage.json"):
            saved = json.loads(file.read_text())
            old = {key: saved[key] for key in ("made_from", "content", "rows", "rejected")}
            file.write_text(json.dumps({"format_version": 1, **old}))


@pytest.fixture
def harness(tmp_path):
    return PipelineHarness(tmp_path)
