import shutil
from pathlib import Path

import pandas as pd
import pytest
from kedro.io import DataCatalog
from PIL import Image
from project import ROOT

from scigram.images.decoding import encode_png
from scigram.runs.config import ConfigLoader
from scigram.settings import CONFIG_LOADER_ARGS

MALICIOUS_TEXT = (
    '</script><img src="probe.png" onerror="window.ran=1"><script>window.ran=1</script>{{7*7}}'
)
CHROMIUM_ARGUMENTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")  # while it lives, its event loop blocks any other in this thread
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=CHROMIUM_ARGUMENTS)


@pytest.fixture
def open_page(browser):
    """Return a function that opens a file. Errors, injected scripts and requests fail the test."""
    context, opened_urls, requests, errors = browser.new_context(offline=True), [], [], []
    context.set_default_timeout(20_000)
    context.on("request", lambda request: requests.append(request.url))
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("console", lambda line: line.type == "error" and errors.append(line.text))

    def open_file(path: Path):
        page = context.new_page()
        page.goto(path.as_uri())
        opened_urls.append(path.as_uri())
        return page

    open_file.context = context
    yield open_file
    script_flags = [page.evaluate("window.ran") for page in context.pages]
    context.close()
    assert not any(script_flags) and not errors
    assert {url for url in requests if not url.startswith(("data:", "blob:"))} <= set(opened_urls)


@pytest.fixture(scope="session")
def configuration(tmp_path_factory):
    """Return the project's catalog entries and parameters, with `data_root` set to /ROOT."""
    arguments = CONFIG_LOADER_ARGS | {"default_run_env": "base"}
    loader = ConfigLoader(str(ROOT / "conf"), runtime_params={"data_root": "/ROOT"}, **arguments)
    return loader["catalog"], loader["parameters"]


@pytest.fixture
def make_catalog(configuration, tmp_path):
    """Return a factory of catalogs under `tmp_path`. Arguments override entries or parameters."""

    def replace_root(value):
        if isinstance(value, dict):
            return {key: replace_root(inner) for key, inner in value.items()}
        return value.replace("/ROOT", str(tmp_path)) if isinstance(value, str) else value

    def flatten_parameters(block, prefix="params:"):
        for key, value in block.items():
            yield f"{prefix}{key}", value
            if isinstance(value, dict):
                yield from flatten_parameters(value, f"{prefix}{key}.")

    def create_catalog(parameters=None, **entries):
        catalog = DataCatalog.from_config(replace_root(configuration[0]) | entries)
        for name, value in (
            dict(flatten_parameters(configuration[1])) | (parameters or {})
        ).items():
            catalog[name] = value
        return catalog

    return create_catalog


@pytest.fixture
def malicious_text():
    return MALICIOUS_TEXT


@pytest.fixture
def tables(make_catalog):
    """Return the tables of three diagrams, with markup in every untrusted text field."""
    store = make_catalog().load("image_store")
    colours = ["red", "green", "blue", "grey"]
    cell, leaf, moon, photo = (
        store.put(encode_png(Image.new("RGB", (90, 60), colour))) for colour in colours
    )
    images = pd.DataFrame(
        {
            "sha256": [cell, leaf, moon, photo],
            "url": [
                "javascript:window.ran=1",
                "https://example.invalid/leaf.png",
                MALICIOUS_TEXT,
                "a.jpg",
            ],
            "page": [None, "https://example.invalid/leaf", None, None],
            "license": [MALICIOUS_TEXT, "cc-by-4.0", None, None],
            "author": [MALICIOUS_TEXT, "A. Painter", None, None],
            "topic_id": pd.array([0, 1, None, None], "Int64"),
            "caption": [MALICIOUS_TEXT, "A leaf", "The moon", ""],
            "alt": [MALICIOUS_TEXT, "", "", ""],
            "width": 90,
            "height": 60,
            "origin": "search",
            "kind": ["diagram"] * 3 + ["photograph"],
            "kind_probability": [0.9, 0.9, 0.9, 0.1],
            "contaminated": False,
            "facts": 1,
            "rejected": [None, None, None, "not_a_diagram"],
        }
    )
    captions = {
        "sha256": [cell, leaf, leaf],
        "caption": [MALICIOUS_TEXT, "A leaf has veins.", "A leaf has gills."],
        "support": [0.99, 0.98, 0.31],
        "rejected": [None, None, "unsupported"],
    }
    masks = '[{"letter": "H", "wipe": [5, 5, 30, 15], "badge": [8, 6, 16, 14]}]'
    questions = {
        "question_id": ["q1", "q2", "q3", "q4"],
        "sha256": [cell, leaf, leaf, leaf],
        "image": [cell, moon, leaf, leaf],
        "kind": ["generated", "label", "generated", "generated"],
        "question": [MALICIOUS_TEXT, "What is H?", "Which part makes sugar?", MALICIOUS_TEXT],
        "options": [[MALICIOUS_TEXT, "wall"], ["vein", "stoma"], ["root", "chloroplast"], []],
        "answer": [0, 1, 1, -1],
        "answer_before": [0, 0, 1, -1],
        "masks": [None, masks, None, None],
        "key_probability": [0.9, None, 0.56, None],
        "key_lead": [0.8, None, 0.12, None],
        "blind": False,
        "rejected": [None, None, "key_unsure", "malformed"],
    }
    return {
        "images": images,
        "diagrams": images.head(3),
        "captions": pd.DataFrame(captions),
        "questions": pd.DataFrame(questions),
    }
