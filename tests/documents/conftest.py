"""The pipeline's real nodes, prompts and parameters on a small paper, with fake models."""

import inspect
import io
import json
from types import SimpleNamespace

import pandas as pd
import pytest
import yaml
from omegaconf import OmegaConf
from project import ROOT
from pydantic import TypeAdapter

from scigram.pipelines.documents.pipeline import create_pipeline
from scigram.protocols.models import ChatResponse, TextBox
from scigram.services.image_store import ImageStore
from scigram.services.prompt import PromptTemplate

CONF = ROOT / "conf/base"
TABLE = "Filter | Yield | Cost\nCoated | 94.1 | 17.5\nWoven | 81.3 | 12.2\nPlain | 60.8 | 9.9"
PARAGRAPHS = [
    ("Abstract", "We compared three kinds of filter on river water for one whole summer season."),
    ("1 Methods", "Each water sample was stored for 48 h in sealed glass bottles before testing."),
    (
        "2 Results",
        "Table 1 has the results. The coated filter reaches a yield of 94.1 on river water.",
    ),
    ("2 Results", "The woven filter tore most often during the long winter trials (Table 1)."),
    (
        "3 Flow",
        "Flow through membrane FX1 was higher than flow through membrane FX2 (Figs. 1 and 9).",
    ),
    ("4 Outlook", "Many further trials on lakes and on ponds remain to be done in time. " * 20),
]


class FakeTeacher:
    """A fake chat model. `probabilities` maps a prompt substring to the result of `choose`, and
    `respond` maps a request to the response of `generate`."""

    def __init__(self):
        self.probabilities = {}
        self.respond = lambda request: "No idea"
        self.requests = []

    def identity(self):
        return {"model": "scripted"}

    def choose(self, requests, task):
        self.requests += requests
        return [
            self._get_probabilities(request.prompt)[: len(request.choices)] for request in requests
        ]

    def _get_probabilities(self, prompt):
        for substring, probabilities in self.probabilities.items():
            if substring in prompt:
                return probabilities
        return [1, 0, 0, 0, 0]

    def generate(self, requests, task):
        self.requests += requests
        responses = map(self.respond, requests)
        return [
            ChatResponse(r if isinstance(r, str) else json.dumps(r), True, 1) for r in responses
        ]


class FakeTokenCounter:
    def context_tokens(self):
        return 5000

    def count_tokens(self, turns):
        return [
            len(f"{text} {response}".split()) + 50 * len(images) for text, images, response in turns
        ]


@pytest.fixture
def teacher():
    return FakeTeacher()


@pytest.fixture
def prompts():
    catalog = yaml.safe_load((CONF / "catalog_documents.yml").read_text())
    return {
        name: PromptTemplate(ROOT / entry["filepath"], entry["variables"], {})
        for name, entry in catalog.items()
        if name.endswith("_prompt")
    }


@pytest.fixture
def run_pipeline(tmp_path, noise_images, teacher, prompts):
    """Return a function that runs steps 2 to 7 on one copy of the paper for each of `titles`."""

    def run_with_overrides(*overrides, titles=("Filters",), **inputs):
        texts = [("text", None, section, text, None, None) for section, text in PARAGRAPHS]
        visuals = [
            ("table", "1", "2 Results", "Table 1. Filters compared.", TABLE, noise_images[0]),
            (
                "figure",
                "1",
                "4 Outlook",
                "Fig. 1 Flow through each membrane.",
                None,
                noise_images[1],
            ),
        ]
        elements = [*texts[:4], visuals[0], *texts[4:], visuals[1]]
        sources = [f"{number}.pdf" for number in range(len(titles))]
        columns = ["source", "position", "kind", "number", "section", "text", "content", "sha256"]
        rows = [(source, n, *element) for source in sources for n, element in enumerate(elements)]
        types = dict.fromkeys(columns, "str") | {"position": "int64"}
        labels = [TextBox("FX2", 1, 50, 1, 70, 11), TextBox("FX1", 1, 0, 0, 20, 10)]
        data = {
            **prompts,
            "paper_files": pd.DataFrame(
                {"source": sources, "title": titles, "rejected": None}, dtype="str"
            ),
            "paper_elements": pd.DataFrame(rows, columns=columns).astype(types),
            "figure_records": None,
            "image_store": ImageStore(data_root=tmp_path),
            "teacher": teacher,
            "fact_checker": SimpleNamespace(
                support=lambda pairs: [float("never" not in claim) for _, claim in pairs],
                identity=dict,
            ),
            "ocr": SimpleNamespace(read=lambda images: [labels] * len(images)),
            "paper_student": FakeTokenCounter(),
            **inputs,
        }
        return SimpleNamespace(**_run_nodes(data, [f"documents.{text}" for text in overrides]))

    return run_with_overrides


def _run_nodes(data, overrides):
    settings = OmegaConf.load(CONF / "parameters_documents.yml")
    settings.merge_with_dotlist(overrides)
    for node in create_pipeline().nodes:
        if node.name == "parse_papers":
            continue
        hints = inspect.signature(node.func).parameters.values()
        for name, hint in zip(node.inputs, hints, strict=True):
            if name.startswith("params:"):
                value = OmegaConf.select(settings, name.removeprefix("params:"))
                value = value if isinstance(value, str) else OmegaConf.to_container(value)
                data[name] = TypeAdapter(hint.annotation).validate_python(value)
        outputs = node.run({name: data[name] for name in node.inputs})
        data |= {name: _round_trip_parquet(output) for name, output in outputs.items()}
    return data


def _round_trip_parquet(output):
    if not isinstance(output, pd.DataFrame):
        return output
    return pd.read_parquet(io.BytesIO(output.to_parquet(index=False)))
