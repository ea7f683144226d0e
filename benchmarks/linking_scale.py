"""The paper's scale through the stage's own nodes: 27 million hits and 255,657 images.

Facts, hits, hashes and embeddings are synthetic. Images are neither decoded nor embedded:
an injected duplicate is confirmed on small generated pixels.
"""

import argparse
import resource
import time

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from common import StageRunner, create_temp_directory
from PIL import Image
from results import report
from wordfreq import top_n_list

from scigram.pipelines.retrieval.candidates import to_candidate_table

FACTS, IMAGES, TOPICS = 5_508_218, 255_657, 5_000
DUPLICATE_INTERVAL = 20
WORDS_PER_TOPIC, WORDS_PER_TEXT = 60, 9
VOCABULARY = pa.array(top_n_list("en", 30_000), pa.large_string())
rng = np.random.default_rng(0)


def generate_texts(topic_ids):
    """Return a text for each topic id: half topic-specific words, and half common English words."""
    columns = []
    for i in range(WORDS_PER_TEXT):
        own = 1000 + (topic_ids * 37 + rng.integers(WORDS_PER_TOPIC, size=len(topic_ids))) % 29_000
        common = (3000 ** rng.random(len(topic_ids))).astype(int)
        columns.append(VOCABULARY.take(common if i % 2 else own))
    return pc.binary_join_element_wise(*columns, pa.scalar(" ", pa.large_string())).to_pandas()


class FakeServices:
    """The search engine, downloader, store, classifier, OCR and encoder."""

    def __init__(self, image_count, topics):
        self.image_count, self.topics = image_count, topics
        numbers = np.arange(image_count)
        self.urls = pd.Index([f"https://example.org/science/images/{n}.png" for n in numbers])
        self.titles = pd.Categorical(generate_texts(numbers * topics // image_count))
        self.hashes = rng.integers(2**64, size=image_count, dtype=np.uint64)
        copies = numbers[1::DUPLICATE_INTERVAL]
        self.hashes[copies] = self.hashes[copies - 1] ^ np.uint64(0b10101)
        self.query_offset = 0

    def set_query_count(self, queries):
        self.query_count = queries

    def search(self, queries, limit):
        """Hits lie near the query's position in the curriculum."""
        query = np.arange(len(queries)).repeat(limit)
        centre = (query + self.query_offset) * self.image_count // self.query_count
        self.query_offset += len(queries)
        image_indexes = (centre + rng.integers(-100, 100, len(query))) % self.image_count
        urls = pd.Categorical.from_codes(image_indexes, self.urls)
        nulls = pd.Categorical.from_codes(np.full(len(query), -1), self.urls[:0])
        hits = {"query": query, "url": urls, "page": urls, "title": self.titles[image_indexes]}
        return pd.DataFrame(hits | dict.fromkeys(("license", "author", "expected_sha256"), nulls))

    def download(self, urls):
        numbers = self.urls.get_indexer(urls)
        files = {"url": urls, "sha256": [f"{n:064}" for n in numbers], "rejected": None}
        return pd.DataFrame(files | {"width": 640, "height": 640, "phash": self.hashes[numbers]})

    def open(self, sha256):
        seed = int(sha256) - (int(sha256) % DUPLICATE_INTERVAL == 1)
        return Image.fromarray(np.random.default_rng(seed).integers(256, size=(64, 64), dtype="u1"))

    def classify(self, images):
        return pd.DataFrame({"diagram": np.ones(len(images)), "chart": 0.0})

    def read(self, images):
        return [[] for _ in images]

    def embed_images(self, images):
        vectors = rng.standard_normal((len(images), 768), np.float32)
        vectors /= np.sqrt(768, dtype=np.float32)
        return vectors

    embed_texts = embed_images


def build_inputs(scale, mode, defaults):
    facts, image_count, topics = (round(count * scale) for count in (FACTS, IMAGES, TOPICS))
    topic_ids = np.arange(facts) * topics // facts
    table = pd.DataFrame({"fact_id": np.arange(facts), "topic_id": topic_ids})
    table = table.assign(
        text=generate_texts(topic_ids), rejected=pd.Series(None, table.index, "str")
    )
    # Both modes have five hits a fact: grouped, 20 for every four facts.
    facts_per_query, results = (1, 5) if mode == "per_fact" else (4, 20)
    query_ids = table["fact_id"] // facts_per_query
    queries = table["text"][::facts_per_query].reset_index(drop=True).reset_index(name="text")
    services = FakeServices(image_count, topics)
    services.set_query_count(len(queries))
    options = defaults.queries.model_copy(update={"mode": mode, "results": results})
    names = ("image_search", "downloader", "image_store", "diagram_classifier", "ocr")
    return {
        **{f"params:retrieval.{name}": block for name, block in vars(defaults).items()},
        **dict.fromkeys((*names, "image_encoder"), services),
        "params:retrieval.queries": options,
        "params:retrieval.download": defaults.download.model_copy(update={"licenses": "any"}),
        "facts": table,
        "queries": queries.rename(columns={"index": "query_id"}),
        "fact_queries": table[["fact_id", "topic_id"]].assign(query_id=query_ids),
        "topic_looks": pd.DataFrame({"topic_id": range(topics), "look": "a diagram"}),
        "local_images": to_candidate_table(pd.DataFrame()),
        "test_matches": pd.DataFrame({"sha256": []}, dtype="str"),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not used")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--mode", choices=["per_fact", "grouped"], default="per_fact")
    args = parser.parse_args()
    stage = StageRunner("retrieval", create_temp_directory())
    data, pipeline = build_inputs(args.scale, args.mode, stage.options), stage.pipeline
    pipeline = pipeline.only_nodes_with_outputs(*pipeline.all_outputs() - {*data})
    nodes, total = pipeline.to_outputs("links").nodes, 0
    while nodes:
        node, start = nodes.pop(0), time.perf_counter()
        outputs = node.run({name: data[name] for name in node.inputs})
        total += (seconds := time.perf_counter() - start)
        rows = ", ".join(f"{name} {len(table):,}" for name, table in outputs.items())
        print(f"{node.name:<20}{seconds:>6.1f} s  {rows}", flush=True)
        data = {k: v for k, v in (data | outputs).items() if any(k in n.inputs for n in nodes)}
        if "images" in outputs:
            print(f"{'':<30}rejected: {outputs['images']['rejected'].value_counts().to_dict()}")
        del outputs
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    cost = f"{total:.0f} s, {peak:.1f} GB with its inputs"
    report(f"Retrieval at scale {args.scale:g}, {args.mode}", cost, target="<= 300 s, 8 GB")


if __name__ == "__main__":
    main()
