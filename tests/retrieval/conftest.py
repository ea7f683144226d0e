"""The stage's real pipeline and default parameters, with synthetic images and fake services."""

import io
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image, ImageDraw

from scigram.images.inspection import inspect_image
from scigram.pipelines.retrieval.options import RetrievalOptions
from scigram.pipelines.retrieval.pipeline import create_pipeline
from scigram.protocols.models import TextBox
from scigram.services.image_store import ImageStore

PARAMETERS = Path(__file__).parents[2] / "conf/base/parameters_retrieval.yml"
HIT_COLUMNS = ["query", "url", "page", "title", "license", "author", "expected_sha256"]
FACTS = {
    "Volcanoes": [
        "Magma rises inside a volcano.",
        "The crater is a volcano's opening.",
        "Lava is magma at the surface.",
        "Ash leaves through the crater.",
        "Volcanoes erupt lava and ash.",
        "Cooling lava builds the volcano.",
    ],
    "Flowers": [
        "Petals attract insects to the flower.",
        "The anther makes pollen.",
        "Pollen lands on a stigma.",
        "A flower has sepals below its petals.",
        "Each stamen ends in an anther.",
        "Wind moves pollen between flowers.",
    ],
}


def draw_image(seed):
    """Return an image of random shapes that is different for each `seed`."""
    rng, image = random.Random(seed), Image.new("RGB", (400, 300), "white")
    canvas = ImageDraw.Draw(image)
    for _ in range(14):
        corners = [(rng.randrange(20, 380), rng.randrange(20, 280)) for _ in range(3)]
        canvas.polygon(corners, tuple(rng.choices(range(90, 250), k=3)), "black", 2)
    return image


def encode_image(image, image_format="PNG"):
    buffer = io.BytesIO()
    image.save(buffer, image_format)
    return buffer.getvalue()


class FakeServices:
    """A fake of every model and of the web. A test adds data, then calls `run_pipeline`."""

    def __init__(self, directory):
        self.directory = directory
        self.store = ImageStore(data_root=directory / "data")
        self.labels, self.photographs = {}, set()
        self.web, self.hits, self.queries, self.downloaded = {}, [], [], []
        self.files, self.figures, self.test_images = [], [], []
        self.facts = FACTS

    def add_file(self, name, image, labels="", photograph=False):
        path = self.directory / name
        data = image if isinstance(image, bytes) else encode_image(image)
        path.write_bytes(data)
        self.labels[self.store.put(data)] = labels
        self.photographs |= {self.store.put(data)} if photograph else set()
        self.files.append(str(path))
        return str(path)

    def add_figure(self, url, topic_id=0, caption="", data=None):
        self.figures.append((topic_id, url, caption, "", data))

    def add_web_image(self, name, image, query_indexes, license="cc0", **details):
        """Add a web image that the queries at `query_indexes` return, and return its URL."""
        url = f"https://example.org/{name}"
        self.web[url] = encode_image(image)
        self.hits += [
            {"query": query, "url": url, "license": license, **details} for query in query_indexes
        ]
        return url

    def search(self, queries, limit):
        self.queries += queries
        hits = pd.DataFrame(self.hits, columns=HIT_COLUMNS).astype({"query": int})
        return hits.astype(dict.fromkeys(HIT_COLUMNS[1:], "category"))

    def download(self, urls):
        self.downloaded += urls
        rows = [(url, self.store.put(self.web[url]), *inspect_image(self.web[url])) for url in urls]
        columns = ["url", "sha256", "width", "height", "phash", "rejected"]
        return pd.DataFrame(rows, columns=columns, dtype=object)

    def classify(self, images):
        photograph = np.array([sha256 in self.photographs for sha256 in images], float)
        return pd.DataFrame({"diagram": 1 - photograph, "chart": 0.0, "photograph": photograph})

    def read(self, images):
        return [[TextBox(self.labels.get(sha256, ""), 1, 0, 0, 9, 9)] for sha256 in images]

    def embed_images(self, images):
        return np.tile(np.float32([1, 0]), (len(images), 1))

    def embed_texts(self, texts):
        return np.tile(np.float32([0, 1]), (len(texts), 1))

    def run_pipeline(self, use_directory=True, **overrides):
        blocks = yaml.safe_load(PARAMETERS.read_text())["retrieval"]
        options = RetrievalOptions(**{k: v | overrides.get(k, {}) for k, v in blocks.items()})
        data = {f"params:retrieval.{name}": block for name, block in options}
        data |= dict.fromkeys(["image_search", "downloader", "diagram_classifier"], self)
        data |= {"ocr": self, "image_encoder": self, "image_store": self.store}
        data |= self._build_text_tables() | self._build_image_tables(use_directory)
        for node in create_pipeline().nodes:
            outputs = node.run({name: data[name] for name in node.inputs})
            data |= {name: _round_trip_parquet(value) for name, value in outputs.items()}
        data["reasons"] = {
            url.rsplit("/")[-1]: reason
            for url, reason in data["images"].set_index("url")["rejected"].fillna("kept").items()
        }
        return data

    def _build_text_tables(self):
        rows = [(i, text) for i, texts in enumerate(self.facts.values()) for text in texts]
        facts = pd.DataFrame(rows, columns=["topic_id", "text"]).reset_index(names="fact_id")
        names = [title.lower() for title in self.facts]
        topics = pd.DataFrame({"title": list(self.facts)}).reset_index(names="topic_id")
        return {
            "facts": facts.assign(terms=[[names[i]] for i in facts["topic_id"]], rejected=None),
            "topics": topics,
            "terms": topics[["topic_id"]].assign(term=names, score=1.0, rejected=None),
        }

    def _build_image_tables(self, use_directory):
        figures = pd.DataFrame(self.figures, columns=["topic_id", "url", "caption", "alt", "data"])
        questions = {"question": "?", "options": None, "answer": 0, "context": "", "category": ""}
        tests = pd.DataFrame(
            {"image": self.test_images, "source": "own", "question_id": "q1", **questions}
        )
        return {
            "figures": figures,
            "figure_files": pd.DataFrame({"url": [u for u in figures["url"] if Path(u).is_file()]}),
            "image_folder": pd.DataFrame({"url": self.files}) if use_directory else None,
            "benchmark": tests if self.test_images else None,
        }


def _round_trip_parquet(value):
    if not isinstance(value, pd.DataFrame):
        return value
    return pd.read_parquet(io.BytesIO(value.to_parquet(index=False)))


@pytest.fixture
def services(tmp_path):
    return FakeServices(tmp_path)


@pytest.fixture(name="draw_image")
def _image_factory():
    return draw_image


@pytest.fixture(name="encode_image")
def _image_encoder():
    return encode_image
