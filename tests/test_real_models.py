"""`kedro run` on the default models, with budgets reduced to a few minutes.

So few steps give no measurable gain. Accuracy is therefore asserted on control questions, which a
working model answers from the image and only from it.
"""

import json
import shutil

import pytest
import yaml
from PIL import Image, ImageDraw
from project import SAMPLE, Project

from scigram.gates import kept

BUDGETS = {
    "facts": {"planning": {"max_requests": 24}},
    "synthetic_diagrams": {"diagram_count": 20},
    "synthesis": {"hints": {"max_diagrams": 1}, "captions": {"per_diagram": 1}},
    "training": {"vit": {"max_steps": 12, "batch_size": 10}, "m3": {"max_steps": 1}},
    "evaluation": {"conditions": ["as_given"], "limit": 12, "max_tokens": 16},
}
COLORS = ["red", "green", "blue", "yellow"]
CHANCE_ACCURACY = 100 / len(COLORS)


def write_control_questions(directory):
    """Write 16 questions on the color of a circle, and return the path of their file."""
    questions = []
    for index, color in enumerate(COLORS * 4):
        image = Image.new("RGB", (256, 256), "white")
        ImageDraw.Draw(image).circle((128, 128), 60 + 3 * index, color)
        image.save(directory / f"{index}.png")
        question = {"question": "What color is the circle?", "options": COLORS, "answer": color}
        questions.append(question | {"image": f"{index}.png"})
    path = directory / "control.json"
    path.write_text(json.dumps(questions))
    return path


def assert_accuracy_depends_on_image(directory, model):
    """Evaluate `model` on the control questions, in a new project in `directory`."""
    project = Project(directory)
    catalog = yaml.safe_load((directory / "conf/base/catalog_training.yml").read_bytes())
    project.configure("catalog", {"student": catalog["student"] | {"model": model}})
    parameters = f"benchmark={write_control_questions(directory)},evaluation.models=base"
    project.run("--pipelines=evaluation", "--params", parameters)
    scores = project.read_table("scores").query("category == 'overall' and is_best")
    scores = scores.set_index("condition")
    assert scores.loc["as_given", "low"] > 2 * CHANCE_ACCURACY
    assert scores.loc["image_removed", "low"] <= CHANCE_ACCURACY


@pytest.mark.real_models
def test_full_run_builds_a_dataset_and_a_working_tuned_model(tmp_path):
    project = Project(tmp_path)
    shutil.copytree(SAMPLE, project.data / "01_raw/sample")
    project.configure("parameters", BUDGETS)
    project.run()

    assert {"mitochondrion", "fulcrum"} <= set(kept(project.read_table("terms"))["term"])
    assert len(kept(project.read_table("facts"))) >= 12
    images = project.read_table("images")
    rejected = images[images["rejected"].notna()]
    assert sorted(url.rpartition("/")[2] for url in rejected["url"]) == [
        "cell-membrane-nucleus-and-cytoplasm.jpg",
        "volcano-with-snowy-crater.jpg",
    ]
    assert set(kept(project.read_table("questions"))["kind"]) == {"scene_graph", "label"}
    assert len(project.read_table("caption_drafts")["caption"].item().split()) >= 5
    assert len(json.loads((project.data / "03_primary/export/llava/vit.json").read_text())) >= 30
    assert project.read_table("tuned_models")["stage"].tolist() == ["vit", "m3"]
    losses = project.read_table("training_log").query("stage == 'vit'")["loss"]
    assert losses.tail(4).mean() < 0.8 * losses.head(4).mean()
    scores = project.read_table("scores").query("category == 'overall' and condition == 'as_given'")
    models = scores[scores["is_best"]].groupby("benchmark")["model"].agg(list)
    assert "synthetic" in models and models.tolist() == [["base", "tuned"]] * 2
    tuned_directory = project.data / project.read_table("tuned_models")["folder"].iloc[-1]
    assert_accuracy_depends_on_image(tmp_path / "control", model=str(tuned_directory))
