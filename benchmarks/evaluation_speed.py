"""Questions a second against lmms-eval, on the same model, prompts and images in float32.

lmms-eval runs in an environment of its own: `--peer` is its Python.
"""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd
from common import build_argument_parser, load_default_catalog
from label_questions import read_figures
from results import report

from scigram.core.tables import list_records
from scigram.pipelines.synthesis.labels import (
    LabelOptions,
    RelatedLabels,
    ask_label_questions,
    find_labels,
)
from scigram.questions.parsing import parse_answer
from scigram.questions.sources import store_questions
from scigram.questions.turns import build_choice_request
from scigram.readers.benchmarks.sources import PublicSource
from scigram.scoring.answering import answer_questions
from scigram.scoring.options import AnsweringOptions
from scigram.storage.journal import JOURNAL_FILE

MAX_TOKENS = 16  # as in lmms-eval's own AI2D and ScienceQA tasks
TARGETS = {"label questions": (">= 3x", ">= 98%"), "ScienceQA": ("", "")}


def build_label_questions(data, catalog, image_count):
    """Return all questions on one masked image of each of the first diagrams that have any."""
    store = catalog.load("image_store")
    figures = read_figures(data, store)
    biology = figures[figures["section_file"].str.endswith(".md")]  # the one book in Markdown
    labels = find_labels(biology, catalog.load("ocr"), store)
    options = LabelOptions.model_validate(catalog.load("params:synthesis.labels"))
    related = RelatedLabels.model_validate(catalog.load("params:related_labels"))
    questions = ask_label_questions(labels, store, options, related)
    selected_images = questions.drop_duplicates("sha256")["image"].head(image_count)
    return questions[questions["image"].isin(selected_images)]


def load_scienceqa(data, catalog, count, directory):
    (directory / "problems.json").symlink_to(data / "scienceqa/problems_no_rationale.json")
    (directory / "images").symlink_to(data / "scienceqa/images")
    source = PublicSource("scienceqa", "test", directory).read_split().dropna(subset="image")
    return store_questions(source, catalog.load("image_store")).drop_duplicates("image").head(count)


def evaluate_with_scigram(questions, catalog, method):
    """Return the seconds and predictions with empty caches. Model loading is not timed."""
    student, store = catalog.load("student"), catalog.load("image_store")
    with tempfile.TemporaryDirectory() as root:
        (Path(root) / JOURNAL_FILE).parent.mkdir()
        images = "02_intermediate/image_store"
        (Path(root) / images).symlink_to(store.data_root / images)
        student = student.model_copy(update={"dtype": "float32", "data_root": Path(root)})
        _ = student.engine
        answering_options, start = (
            AnsweringOptions(methods=method, max_tokens=MAX_TOKENS),
            time.perf_counter(),
        )
        predictions = answer_questions(
            questions, [("m", student)], catalog.load("answer_prompt"), answering_options
        )
        return time.perf_counter() - start, predictions


def evaluate_with_lmms_eval(sets, catalog, directory, python, batch_size):
    """Return the seconds and responses for each set of questions."""
    student, store, prompt = map(catalog.load, ["student", "image_store", "answer_prompt"])
    tasks = {}
    for name, questions in sets.items():
        for image in questions["image"].unique():
            store.open(image).save(directory / f"{image}.png")
        tasks[name] = [
            {
                "prompt": build_choice_request(row, prompt).prompt,
                "path": str(directory / f"{row['image']}.png"),
            }
            for row in list_records(questions)
        ]
    job = {"student": student.weights(), "batch_size": batch_size, "max_tokens": MAX_TOKENS}
    (directory / "job.json").write_text(json.dumps(job | {"tasks": tasks}))
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "WANDB_MODE": "disabled"}
    script = Path(__file__).with_name("evaluation_speed_peer.py")
    subprocess.run([python, script, directory], env=os.environ | offline, check=True)
    return json.loads((directory / "responses.json").read_text())


def compare_evaluators(name, questions, catalog, baseline):
    size, speed = len(questions), len(questions) / baseline["seconds"]
    responses = zip(baseline["responses"], questions["options"], strict=True)
    peer_answers = pd.Series([parse_answer(*response) for response in responses], dtype="Int64")
    print(f"{name}: {size} on {questions['image'].nunique()} images, {peer_answers.count()} parsed")
    for method in ("generate", "letter"):
        seconds, predictions = evaluate_with_scigram(questions, catalog, method)
        agreement = (predictions["predicted"].fillna(-1) == peer_answers.fillna(-1)).mean()
        rates = f"{size / seconds:.2f}/s", f"{speed:.2f}/s", f"{size / seconds / speed:.2f}x"
        report(f"Evaluation speed, {name}, {method}", *rates, TARGETS[name][0])
        target = TARGETS[name][1] if method == "generate" else ""  # lmms-eval generates
        report(
            f"Same predictions as lmms-eval, {name}, {method}", f"{agreement:.1%}", target=target
        )
        if method == "generate":
            pairs = list(
                zip(predictions["reply"], map(str.strip, baseline["responses"]), strict=True)
            )
            print(
                f"The same text in {sum(a == b for a, b in pairs)} responses, such as {pairs[:4]}"
            )


def main():
    parser = build_argument_parser(__doc__)
    parser.add_argument("--peer", required=True, help="a Python that has lmms-eval")
    parser.add_argument("--images", type=int, default=15, help="with label questions")
    parser.add_argument("--scienceqa", type=int, default=20, help="questions")
    parser.add_argument("--batch-size", type=int, default=8, help="lmms-eval's")
    args = parser.parse_args()
    catalog, data = load_default_catalog(args.work), args.data.resolve()
    with tempfile.TemporaryDirectory() as temp_directory:
        sets = {
            "label questions": build_label_questions(data, catalog, args.images),
            "ScienceQA": load_scienceqa(data, catalog, args.scienceqa, Path(temp_directory)),
        }
        baselines = evaluate_with_lmms_eval(
            sets, catalog, Path(temp_directory), args.peer, args.batch_size
        )
    for name, table in sets.items():
        questions = table.assign(benchmark=name, category=None, cluster=table["image"])
        compare_evaluators(name, questions.assign(rejected=None), catalog, baselines[name])


if __name__ == "__main__":
    main()
