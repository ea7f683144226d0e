import base64
import io
import json
import re
import shutil

import yaml
from PIL import Image
from project import SAMPLE
from runs.conftest import make_service_entry

from scigram.gates import kept
from scigram.runs.usage import read_usage


def read_export(project):
    files = sorted((project.data / "03_primary/export/llava").glob("*.json"))
    return {file.stem: json.loads(file.read_text()) for file in files}


def test_pipeline_builds_and_logs_its_missing_inputs_first(built):
    assert "missing or outdated inputs first, from: " in built.log
    assert all(f"[{stage}]" in built.log for stage in ("terminology", "facts", "retrieval"))
    assert "[training]" not in built.log
    assert "Warning:" not in built.log.replace("KedroDeprecationWarning:", "")
    assert len(built.read_table("diagrams")) == 4
    export = read_export(built)
    assert export["align"] and export["vit"] and export["m3"] == []
    for record in export["align"] + export["vit"]:
        assert Image.open(built.data / "03_primary/export" / record["image"]).width > 100


def test_export_and_report_contain_no_local_path(first_run):
    data_root = first_run / "data"
    files = [
        *data_root.glob("03_primary/export/**/*.*"),
        data_root / "08_reporting/report/index.html",
    ]
    for file in files:
        assert str(first_run).encode() not in file.read_bytes(), file


def test_held_out_diagram_is_excluded_from_training_data(built):
    (held_out,) = built.read_table("held_out")["sha256"]
    instructions, test = built.read_table("instructions"), built.read_table("test_questions")
    clusters = test.groupby("benchmark")["cluster"].agg(set)
    assert clusters["held_out"] == {held_out} and clusters["synthetic"]
    assert (instructions["split"] == "test").equals(instructions["group"].isin(test["cluster"]))
    assert not built.read_table("scene_graphs")["crops"].str.contains(held_out).any()
    text = json.dumps(read_export(built))
    assert not any(image in text for image in [held_out, *test["image"]])


def test_full_run_trains_and_scores_and_second_run_skips_every_node(rerun):
    question = {
        "question": "Which part holds DNA?",
        "options": ["Nucleus", "Vacuole"],
        "answer": "a",
    }
    (rerun.directory / "own.jsonl").write_text(json.dumps(question))
    arguments = ("--params", "train_questions=own.jsonl")
    log = rerun.run(*arguments)
    assert rerun.read_table("tuned_models")["stage"].tolist() == ["vit", "m3"]
    scores = rerun.read_table("scores").query("category == 'overall' and condition == 'as_given'")
    test_counts = kept(rerun.read_table("test_questions"))["benchmark"].value_counts()
    assert set(scores["model"]) == {"base", "tuned"}
    assert scores.groupby("benchmark")["n"].max().to_dict() == test_counts.to_dict()
    assert any(f"{row.low:.1f} to {row.high:.1f}" in log for row in scores.itertuples())
    assert "data/03_primary/export" in log
    assert read_usage(rerun.data, ["stage"]).set_index("stage").loc["training", "tokens"] > 0

    second_log = rerun.run(*arguments, PYTHONPROFILEIMPORTTIME="1")
    assert re.search(r"(\d+) of \1 nodes are up to date", second_log)
    assert not re.search(r"\| +(torch|transformers|spacy|onnxruntime)$", second_log, re.MULTILINE)
    assert len(rerun.list_table_versions("scores")) == 1

    rerun.run(*arguments, "--pipelines=facts")
    assert "are outdated" not in (rerun.data / "08_reporting/report/index.html").read_text()

    shutil.rmtree(rerun.data / rerun.read_table("tuned_models")["folder"].iloc[-1])
    repaired = rerun.run(*arguments)
    assert "Training vit: already done" in repaired and "Training m3 on 1 " in repaired


def test_changed_prompt_repeats_only_its_own_requests(built, rerun):
    prompt = rerun.directory / "conf/base/prompts/caption.txt"
    prompt.write_text(prompt.read_text() + "Be brief.")
    log = rerun.run("--pipelines=dataset")
    assert re.search(r"caption_prompt: its text changed\n +\+ Be brief\.", log)
    assert rerun.pop_request_counts() == {"caption": built.cost["caption"]}


def test_changed_gate_makes_no_uncached_request(rerun):
    log = rerun.run("--pipelines=synthesis", "--params", "synthesis.caption_gates.min_words=500")
    assert "synthesis.caption_gates.min_words: 12 -> 500" in log
    assert re.search(r"It will rebuild: captions, .*export", log)
    assert rerun.pop_request_counts() == {}
    assert set(rerun.read_table("teacher_captions")["rejected"]) == {"too_short"}
    assert not any("View" in str(record) for record in read_export(rerun)["align"])


def test_paper_settings_disable_gates_and_balance_correct_answers(rerun):
    paper = yaml.safe_load((rerun.directory / "conf/paper/parameters.yml").read_text())
    blocks = "synthesis", "synthetic_diagrams", "scene_graphs"
    rerun.configure("parameters", {name: paper[name] for name in blocks})
    rerun.run("--pipelines=synthesis")
    assert rerun.read_table("scene_graphs").empty
    assert rerun.pop_request_counts() == {"caption": 12, "question": 4}
    assert rerun.read_table("labels").empty
    hints = json.loads(rerun.list_table_versions("hints")[-1].with_name("lineage.json").read_text())
    assert not {"links", "facts"} & hints["made_from"].keys()
    questions = rerun.read_table("questions")
    assert set(questions["kind"]) == {"generated"} and questions["rejected"].isna().all()
    assert questions["answer"].value_counts().tolist() == [5, 5, 5, 5]
    assert {row.options[row.answer] for row in questions.itertuples()} == {"Crust"}


def test_default_settings_give_captions_without_a_teacher(rerun):
    defaults = {name: {"per_diagram": 0} for name in ("captions", "questions")}
    rerun.configure("parameters", {"synthesis": defaults})
    missing = make_service_entry("scigram.services.local_chat.LocalChat", model="./missing")
    rerun.configure("catalog", rerun.catalog | {"teacher": missing, "verifier": missing})
    rerun.run("--pipelines=synthesis")
    origins = set(rerun.read_table("captions")["origin"])
    assert "book" in origins and "teacher" not in origins


def test_overwritten_figure_leaves_no_stale_output(rerun):
    figure = rerun.directory / "book/images/animal-cell.png"
    figure.touch()  # from now on the project reads its own book
    rerun.run("--pipelines=dataset")
    (old,) = rerun.read_table("diagrams").query("url.str.endswith('animal-cell.png')")["sha256"]
    shutil.copy(SAMPLE / "images/water-cycle.png", figure)
    log = rerun.run("--pipelines=synthesis")
    assert "[retrieval]" in log and "[facts]" not in log
    assert old not in {
        *rerun.read_table("instructions")["diagram"],
        *rerun.read_table("diagrams")["sha256"],
    }
    assert not list((rerun.data / "03_primary/export").rglob(f"{old}*"))
    assert rerun.pop_request_counts()["caption"] == 3


def test_viz_shows_layers_previews_and_statistics_after_an_up_to_date_run(built):
    assert "to run" not in built.run("--pipelines=synthesis")
    assert (built.directory / ".viz/kedro_pipeline_events.json").exists()
    result = built.run_kedro("viz", "build", "--include-previews")
    assert result.returncode == 0, result.stdout
    graph = json.loads((built.directory / "build/api/main").read_text())
    assert graph["layers"] == ["raw", "intermediate", "primary", "models", "reporting"]
    files = {
        node["name"]: built.directory / "build/api/nodes" / node["id"] for node in graph["nodes"]
    }
    proposals = next(name for name in files if name.endswith("propose_relations"))
    assert "teacher" not in json.loads(files[proposals].read_text())["inputs"]  # as in the run
    captions, *images = (
        json.loads(files[name].read_text()) for name in ("captions", "diagrams", "term_overlap")
    )
    assert "caption" in captions["preview"]["columns"] and len(captions["preview"]["data"]) >= 12
    assert captions["stats"]["rows"].endswith(f" kept of {len(built.read_table('captions'))}")
    assert (
        captions["stats"]["file_size"] == built.list_table_versions("captions")[-1].stat().st_size
    )
    for image in images:
        assert Image.open(io.BytesIO(base64.b64decode(image["preview"]))).height > 300


def test_book_without_figures_gives_a_synthetic_dataset(rerun):
    rerun.lesson.write_text(re.sub(r"!\[.*?\]\(.*?\)", "", rerun.lesson.read_text()))
    shutil.rmtree(rerun.directory / "book/images")
    assert "the curriculum has no figures" in rerun.run("--pipelines=dataset")
    instructions = rerun.read_table("instructions")
    assert set(instructions["origin"]) == {"synthetic"}
    assert set(instructions["subset"]) == {"align", "vit"}
    assert set(rerun.read_table("test_questions")["benchmark"]) == {"synthetic"}
    assert "practice diagram" in (rerun.data / "08_reporting/report/index.html").read_text()
