"""The report on synthetic tables of 200,000 diagrams: time to write, size, and time to open.

Usage: python benchmarks/report_page.py DATA_DIR [DIAGRAMS]

The other tables have the paper's rows for each diagram. The images are the bundled sample's in
turn, each with a number at its end. Only those that the page will show are stored.
"""

import hashlib
import resource
import shutil
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from kedro.io import DataCatalog
from kedro.pipeline import Pipeline
from playwright.sync_api import sync_playwright
from results import report

from scigram.pipeline_registry import register_pipelines
from scigram.report.funnel import sample_rejected_rows
from scigram.report.gallery import select_diagrams
from scigram.runs.config import ConfigLoader
from scigram.runs.reporting import find_tables, write_report
from scigram.settings import CONFIG_LOADER_ARGS

ROOT = Path(__file__).parents[1]
FACTS, LINKS, CAPTIONS, QUESTIONS = 27, 25, 3, 5  # for each diagram
TOPICS, TERMS = 5000, 20_000
IMAGES = [file.read_bytes() for file in sorted(ROOT.glob("data/01_raw/sample/images/*.png"))]
RNG = np.random.default_rng(0)


def sample_values(values, count):
    return pd.arrays.ArrowExtensionArray(pa.array(values).take(sample_indexes(len(values), count)))


def sample_indexes(choices, count):
    return RNG.integers(choices, size=count)


def generate_texts(words, count):
    pool = [" ".join(f"term{n}" for n in sample_indexes(TERMS, words)) for _ in range(20_000)]
    return sample_values(pool, count)


def sample_reasons(count, *reasons):
    return sample_values([None] * 3 * len(reasons) + list(reasons), count).astype("str")


def generate_image_hashes(count):
    for number, start in zip(range(count), cycle(map(hashlib.sha256, IMAGES))):
        (digest := start.copy()).update(b"%d" % number)
        yield digest.hexdigest()


def generate_tables(count, hashes):
    terms = [f"term{n}" for n in range(TERMS)]
    images = pd.DataFrame({"sha256": hashes, "url": [f"https://example.org/{h}" for h in hashes]})
    images = images.assign(page=None, license="cc-by-4.0", author="A. Painter", alt="")
    images = images.assign(caption=generate_texts(15, len(images)), width=900, height=600)
    images = images.assign(topic_id=sample_indexes(TOPICS * 4 // 5, len(images)))
    image_hashes, facts = images["sha256"].head(count), FACTS * count
    yield (
        "topics",
        {"topic_id": range(TOPICS), "lesson": "Lesson", "title": generate_texts(3, TOPICS)},
    )
    yield "terms", {"term": terms, "score": 0.5, "rejected": sample_reasons(TERMS, "not_weird")}
    yield (
        "facts",
        {
            **{
                "fact_id": range(facts),
                "topic_id": sample_indexes(TOPICS, facts),
                "text": generate_texts(9, facts),
            },
            "terms": sample_values([terms[n : n + 2] for n in range(TERMS)], facts),
            "rejected": sample_reasons(facts, "unsupported", "repeated"),
        },
    )
    yield "images", images.assign(rejected=np.where(images.index < count, None, "not_a_diagram"))
    yield "diagrams", images.head(count)
    yield (
        "links",
        {
            "sha256": image_hashes.astype("category").repeat(LINKS).array,
            **{
                "fact_id": sample_indexes(facts, LINKS * count),
                "relevance": RNG.random(LINKS * count),
            },
        },
    )
    yield (
        "captions",
        {
            **{
                "sha256": image_hashes.repeat(CAPTIONS).array,
                "caption": generate_texts(50, CAPTIONS * count),
            },
            "rejected": sample_reasons(CAPTIONS * count, "unsupported"),
        },
    )
    yield "questions", generate_questions(image_hashes.repeat(QUESTIONS).array, terms)
    yield "training_log", {"stage": "vit", "step": range(50_000), "loss": RNG.random(50_000)}


def generate_questions(image_hashes, terms):
    count = len(image_hashes)
    return {
        **{
            "question_id": np.arange(count).astype(str),
            "sha256": image_hashes,
            "kind": "generated",
        },
        "question": generate_texts(12, count),
        "options": sample_values([terms[n : n + 4] for n in range(TERMS - 4)], count),
        **{"answer": sample_indexes(4, count), "answer_before": 0, "key_lead": RNG.random(count)},
        "rejected": sample_reasons(count, "key_unsure", "key_not_first"),
    }


def load_catalog(data_root):
    arguments = CONFIG_LOADER_ARGS | {"runtime_params": {"data_root": str(data_root)}}
    return DataCatalog.from_config(ConfigLoader(str(ROOT / "conf"), **arguments)["catalog"])


def populate_catalog(data_root, count):
    catalog, hashes = load_catalog(data_root), pd.Index(generate_image_hashes(count * 4 // 3))
    for name, columns in generate_tables(count, hashes):
        table = pa.Table.from_pandas(pd.DataFrame(columns), preserve_index=False)
        catalog.get(name).save(table.to_pandas(ignore_metadata=True))
    for number in hashes.get_indexer(list_displayed_images(catalog)):
        catalog.load("image_store").put(IMAGES[number % len(IMAGES)] + b"%d" % number)


def list_displayed_images(catalog):
    options, all_nodes = catalog.get("report").options, merge_pipelines()
    tables = find_tables(catalog, all_nodes, all_nodes)
    rejected = sample_rejected_rows({"images": tables["images"]}, [], options.max_rejected)[
        "images"
    ]
    return select_diagrams(tables, options.max_diagrams, options.max_generated, options.include) + [
        row["sha256"] for row in rejected[:200]
    ]


def merge_pipelines():
    return sum(register_pipelines().values(), Pipeline([]))


def time_writing(data_root):
    catalog, all_nodes = load_catalog(data_root), merge_pipelines()
    for measure in ("writing", "finding it unchanged"):
        start = time.perf_counter()
        page = write_report(catalog, all_nodes, fresh=all_nodes)
        report(f"Report: {measure}", f"{time.perf_counter() - start:.2f} s")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    report("Report: peak memory", f"{peak:.1f} GB")
    report("Report: size", f"{page.stat().st_size / 1e6:.0f} MB")
    return page


def time_opening(file):
    with sync_playwright() as driver:
        offline_flags = ["--disable-background-networking", "--disable-component-update"]
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=offline_flags
        )
        page = browser.new_context(offline=True).new_page()
        actions = {
            "opening": lambda: page.goto(file.as_uri()),
            "the first search": lambda: page.fill("#rejected-search", "term12"),
            "a later search": lambda: page.fill("#rejected-search", "term123"),
        }
        for measure, action in actions.items():
            start = time.perf_counter()
            action()
            page.evaluate(
                "new Promise(painted => requestAnimationFrame(() => setTimeout(painted)))"
            )
            report(f"Report: {measure}", f"{time.perf_counter() - start:.2f} s")
        print(*page.locator(".note").all_inner_texts(), sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        with ProcessPoolExecutor(1) as executor:  # so that its memory is not counted
            executor.submit(
                populate_catalog, Path(directory), int([*sys.argv[2:], 200_000][0])
            ).result()
        time_opening(time_writing(Path(directory)))
