import json
import re

import pandas as pd
import pytest
import yaml
from kedro.framework.hooks.manager import _create_hook_manager
from kedro.pipeline import Node, Pipeline
from kedro.runner import SequentialRunner
from PIL import Image
from project import ROOT

from scigram.core.errors import UserError
from scigram.gates import reject
from scigram.images.decoding import encode_png
from scigram.pipeline_registry import register_pipelines
from scigram.runs.origin import build_origin
from scigram.runs.reporting import write_report
from scigram.runs.runner import IncrementalRunner
from scigram.runs.usage import UsageMeter
from scigram.storage.images import get_image_path


@pytest.fixture(scope="module")
def all_nodes():
    return sum(register_pipelines().values(), Pipeline([]))


@pytest.fixture
def all_tables(tables, malicious_text):
    cell, leaf, _ = tables["diagrams"]["sha256"]
    result = {"benchmark": malicious_text, "condition": "as_given", "category": "overall", "n": 100}
    titles = [malicious_text, "Leaves", "Roots", "Tides"]
    extra_tables = {
        "topics": {"topic_id": range(4), "lesson": malicious_text, "title": titles},
        "terms": {"term": ["vein", malicious_text, "tide", "root"], "score": 0.5, "rejected": None},
        "facts": {
            "fact_id": range(4),
            "topic_id": [0, 2, 3, 3],
            "text": [malicious_text, "A vein joins the root.", "Tides turn.", malicious_text],
            "terms": [["vein"], ["vein", "root"], ["tide"], [malicious_text]],
            "rejected": [None, None, None, "too_long"],
        },
        "links": {"sha256": pd.Categorical([cell, leaf]), "fact_id": [0, 1], "relevance": 0.5},
        "held_out": {"sha256": [leaf]},
        "training_log": {"stage": "vit", "step": range(3), "loss": [2.0, float("nan"), 0.5]},
        "scores": result
        | {"model": ["base", malicious_text], "accuracy": [25, 50], "low": 9, "high": 60},
        "comparisons": result
        | {"model": malicious_text, "baseline": "base", "difference": [25, 7], "low": 5, "high": 45}
        | {"condition": ["as_given", "familiar_wording"], "p_value": 0.01, "p_adjusted": 0.01},
        "review_shares": {
            "labelled_by": ["model-labelled"],
            "raters": malicious_text,
            "kind": "diagram",
        }
        | {"criterion": "c", "question": "Is it?", "answer": "yes", "n": 1, "of": 1, "share": 100},
        "review_agreement": {"labelled_by": [], "raters": [], "criterion": []},
    }
    return tables | {name: pd.DataFrame(columns) for name, columns in extra_tables.items()}


@pytest.fixture
def write_page(make_catalog, all_tables, all_nodes, tmp_path):
    """Save the tables as a run does, and return a function that writes their report."""
    catalog = make_catalog()
    options = Node(lambda _: None, "params:synthesis.question_gates", "questions", name="gate")
    catalog.get("questions").made_from = {"code": ""}
    catalog.get("questions").origin = build_origin(options, catalog)
    for name, table in all_tables.items():
        catalog.get(name).save(table)

    def write_with_settings(**settings):
        entry = {"type": "scigram.datasets.ReportDataset", "data_root": str(tmp_path)}
        entry |= {"path": str(tmp_path / "index.html"), **settings}
        return write_report(make_catalog(report=entry), all_nodes, fresh=all_nodes)

    return write_with_settings


def read_page_data(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', path.read_text("utf-8"))[1])


def test_search_shows_the_rejection_reason_of_a_question(write_page, open_page):
    page = open_page(write_page())
    for query in ('"part makes sugar"', "sugar, makes?", "makes SUGAR"):
        page.fill("#rejected-search", query)
        assert page.inner_text("#rejected-count") == "1 found"
    found = page.inner_text("#rejected-list")
    assert "key lead 0.12" in found and "lead over the best wrong option is too small" in found
    assert "synthesis.question_gates.min_key_lead = 0.2" in found
    page.click("text=Open its diagram")
    assert "Which part makes sugar?" in page.inner_text("dialog .found")
    shown = page.inner_text("dialog")
    for part in ("Leaves", "held out", "cc-by-4.0", "A vein joins the root.", "A leaf has gills."):
        assert part in shown
    assert page.locator("dialog p > .tag").all_inner_texts()[:2] == ["vein", "root"]
    page.locator("dialog .row", has_text="What is H?").focus()
    assert page.inner_text(".mask") == "H"
    page.keyboard.press("Escape")
    page.click("#funnel >> text=not a diagram")
    assert "kind photograph" in page.inner_text("#rejected-list")
    page.fill("#gallery-search", "stoma")
    assert page.locator(".thumb > b").all_inner_texts() == ["Leaves"]


def test_all_sections_render_and_escape_malicious_text(
    write_page, open_page, malicious_text, tmp_path
):
    meter = UsageMeter(tmp_path, Node(print, "a", None, name="ask", tags="facts"), "run")
    meter.add_amounts(
        ("task", "requests", "model"), requests=3, prompt_tokens=1200, reply_tokens=34
    )
    meter.close(finished=True)
    page = open_page(write_page())
    for section in ("gallery", "rejected", "coverage", "scores", "review"):
        assert malicious_text in page.text_content(f"#{section}")
    coverage = " ".join(page.text_content("#coverage").split())
    assert (
        f"No diagram (1) {malicious_text}: Tides" in coverage
        and f"(1) {malicious_text}: Roots" in coverage
    )
    assert "highest score first (1) tide" in coverage
    assert "+25.0 points (+5.0 to +45.0; p = 0.01)." in page.inner_text("#scores")
    assert "loss from 2 to 0.5" in page.inner_text("#losses")
    assert "Each step has other instructions" in page.inner_text("#losses")
    assert page.locator("#keys small").all_inner_texts() == ["100%", "50%", "0%", "50%"]
    assert "Model-labelled" in page.inner_text("#review")
    assert "1,234" in page.inner_text("#usage")
    page.click(".thumb >> nth=0")
    assert page.inner_text("dialog").count(malicious_text) == 8
    assert page.locator("img:not([src^='data:']), a:not([href^='#'])").count() == 0


@pytest.fixture
def synthetic_tables(make_catalog, all_tables, malicious_text):
    """Save 20 pairs of synthetic images, of which one is a table, and a rejected scene."""
    catalog = make_catalog()
    pixels = [Image.new("L", (50, 40), gray) for gray in range(40)]
    images = [catalog.load("image_store").put(encode_png(image)) for image in pixels]
    graph = {"width": 50, "height": 40, "nodes": [{}], "edges": [], "marks": []}
    scenes = pd.DataFrame(
        {"scene_id": list(map(str, range(41))), "sha256": [*images, None]}
        | {"group": [*(images[index - index % 2] for index in range(40)), None]}
        | {"counterfactual_of": [str(index - 1) if index % 2 else None for index in range(41)]}
        | {"diagram_type": ["table"] * 2 + ["chain"] * 39, "graph": json.dumps(graph)}
        | {"origin": "synthetic", "content": "practice", "topic_id": 3, "held_out": False}
        | {"rejected": [None] * 40 + ["text_overlap"]}
    )
    computed = pd.DataFrame(
        {"question_id": images, "sha256": images, "kind": "scene_graph", "task": "grounding"}
        | {"question": "Where?", "answer_type": "bbox", "answer_text": "[10, 20, 30, 40]"}
        | {"answer": -1, "answer_before": -1, "explanation": malicious_text}
    )
    catalog.get("scene_graphs").save(scenes)
    catalog.get("questions").save(pd.concat([all_tables["questions"], computed]))


def test_gallery_samples_pairs_of_each_type_and_shows_free_form_answers(
    write_page, synthetic_tables, open_page, malicious_text
):
    page = open_page(write_page(max_generated=4))
    assert "a sample of 7 of the 43" in page.inner_text("#gallery")
    assert "only synthetic diagrams 1" in page.inner_text("#coverage")
    assert page.inner_text("#tasks tr >> nth=1").split()[:2] == ["grounding", "40"]
    page.click("#funnel >> text=text overlap")
    assert "Two texts overlap" in page.inner_text("#rejected-list")
    page.select_option("#gallery-filter", "counterfactual")
    page.fill("#gallery-search", "table")
    page.click(".thumb")
    page.click("text=Open the original")
    assert page.locator("dialog h2 .tag").all_inner_texts() == ["practice"]
    assert page.inner_text("dialog .key") == "[10, 20, 30, 40]"
    assert malicious_text in page.inner_text("dialog .row")
    page.focus("dialog .row")
    assert "inset: 20% 70% 60% 10%" in page.get_attribute(".mask", "style")


def test_report_has_no_local_directory_or_credential(write_page, make_catalog, all_tables):
    urls = ["/home/ada/my book/cell.png", "https://ada:pw@example.invalid/a.png?token=ada"]
    urls += [r"C:\Users\ada\moon.png", "/home/ada/photo.jpg"]
    images = all_tables["images"].assign(url=urls, page="/home/ada/my book/lesson.md")
    changed_tables = {
        "images": images,
        "diagrams": images.head(3),
        "scores": all_tables["scores"].assign(model=["base", "/home/ada/tuned"]),
        "review_shares": all_tables["review_shares"].assign(raters="/home/ada/rater"),
        "captions": all_tables["captions"].assign(caption="Programs are in /usr/bin/local."),
    }
    for name, table in changed_tables.items():
        make_catalog().get(name).save(table)
    page = re.sub(r"data:image/[^\"]*|<meta [^>]*>", "", write_page().read_text("utf-8"))
    assert not re.findall(r"\bada\b|/home", page)
    for expected in ("cell.png", "moon.png", "photo.jpg", "lesson.md", "/usr/bin/local"):
        assert expected in page


def test_large_dataset_is_sampled_with_a_notice(write_page):
    path = write_page(max_diagrams=1, max_rejected=0, include=["makes sugar"])
    data = read_page_data(path)
    assert [diagram["topic"] for diagram in data["diagrams"]] == ["Leaves"]
    assert len(data["rejected"]["questions"]) == 2 and not data["rejected"]["facts"]
    page = " ".join(path.read_text("utf-8").split())
    assert "a sample of 1 of the 3 diagrams" in page and "0 of 1 rejected facts" in page


def test_missing_image_is_skipped_and_invalid_table_logs_a_warning(
    write_page, tables, tmp_path, make_catalog, caplog
):
    get_image_path(tmp_path, tables["diagrams"]["sha256"][0]).unlink()
    assert len(read_page_data(path := write_page())["images"]) == 3
    make_catalog().get("links").save(pd.DataFrame({"other": [1]}))
    assert write_page() is None and not path.exists()
    assert "The report could not be written" in caplog.text


def test_all_parameters_in_reasons_file_exist(make_catalog):
    tables = yaml.safe_load((ROOT / "src/scigram/report/reasons.yml").read_bytes())
    names = {
        name
        for reasons in tables.values()
        for _, *parameters in reasons.values()
        for name in parameters
    }
    catalog = make_catalog()
    assert names and not [name for name in names if f"params:{name}" not in catalog]


def find_terms(min_weirdness):
    terms = pd.DataFrame({"term": ["cell", "thing"], "weirdness": [9.0, 3.0]})
    return reject(terms, {"not_weird": terms["weirdness"] < min_weirdness})


def write_captions(terms):
    if terms["rejected"].notna().all():
        raise UserError("No term is left.")
    return terms.rename(columns={"term": "caption"})


MIN_WEIRDNESS = "params:terminology.filters.min_weirdness"
FIRST_STAGE = Pipeline([Node(find_terms, MIN_WEIRDNESS, "terms", name="find", tags="terminology")])
BOTH_STAGES = FIRST_STAGE + Pipeline(
    [Node(write_captions, "terms", "captions", name="write", tags="documents")]
)


@pytest.fixture
def run_pipeline(make_catalog, tmp_path):
    def build_table_entry(name):
        entry = {"type": "scigram.datasets.TableDataset", "metadata": {"summary": ["rows"]}}
        return entry | {"filepath": str(tmp_path / f"{name}.parquet")}

    def run_with_threshold(pipeline, min_weirdness):
        catalog = make_catalog(
            {MIN_WEIRDNESS: min_weirdness},
            terms=build_table_entry("terms"),
            captions=build_table_entry("captions"),
        )
        IncrementalRunner(SequentialRunner(), BOTH_STAGES).run(
            pipeline, catalog, _create_hook_manager()
        )

    run_with_threshold.page = tmp_path / "08_reporting/report/index.html"
    return run_with_threshold


def test_run_rewrites_the_report_only_if_its_inputs_changed(run_pipeline, capsys):
    run_pipeline(BOTH_STAGES, 2)
    assert "report/index.html" in capsys.readouterr().out
    first = run_pipeline.page.stat()
    assert re.search(r">documents\s+<td[^>]*>captions", run_pipeline.page.read_text("utf-8"))
    run_pipeline(BOTH_STAGES, 2)
    run_pipeline(FIRST_STAGE, 2)
    assert (
        run_pipeline.page.stat().st_ino == first.st_ino
        and read_page_data(run_pipeline.page)["outdated"] == []
    )


def test_an_outdated_table_is_marked_even_after_a_failure(run_pipeline):
    run_pipeline(BOTH_STAGES, 2)
    run_pipeline(FIRST_STAGE, 5)
    assert read_page_data(run_pipeline.page)["outdated"] == ["captions"]
    assert "In documents: terms changed." in run_pipeline.page.read_text("utf-8")
    run_pipeline(BOTH_STAGES, 5)
    assert read_page_data(run_pipeline.page)["outdated"] == []
    with pytest.raises(UserError):
        run_pipeline(BOTH_STAGES, 10)
    data = read_page_data(run_pipeline.page)
    assert data["outdated"] == ["captions"] and len(data["rejected"]["terms"]) == 2
    parameters = data["reasons"]["terms"]["not_weird"]["parameters"]
    assert parameters == ["terminology.filters.min_weirdness = 10"]


def test_ids_of_unsynchronized_tables_are_not_joined(write_page, make_catalog, all_tables):
    catalog = make_catalog()
    catalog.get("diagrams").made_from = {"images": "the content of an earlier version"}
    catalog.get("diagrams").save(all_tables["diagrams"])
    path = write_page()
    assert not any(
        diagram["facts"] or diagram["topic"] for diagram in read_page_data(path)["diagrams"]
    )
    assert 'id="coverage"' not in path.read_text("utf-8")
