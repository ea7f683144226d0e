"""lmms-eval's side of evaluation_speed.py. It runs in lmms-eval's own environment."""

import json
import sys
import time
from pathlib import Path

import torch
import yaml
from lmms_eval.evaluator import evaluate
from lmms_eval.models.chat.huggingface import Huggingface
from lmms_eval.tasks import TaskManager, get_task_dict
from transformers import AutoModelForImageTextToText
from transformers.utils import cached_file

TASK_CODE = """
from PIL import Image

def messages(doc, *_, **__):
    image = {"type": "image", "url": Image.open(doc["path"]).convert("RGB")}
    return [{"role": "user", "content": [image, {"type": "text", "text": doc["prompt"]}]}]
"""


class ImageOnlyProcessor:
    """lmms-eval always passes `audios`, which transformers now refuses even when empty."""

    def __init__(self, processor):
        self.processor = processor

    def __getattr__(self, name):
        return getattr(self.processor, name)

    def __call__(self, audios, videos, **inputs):
        return self.processor(**inputs)


def load_model(student, batch_size):
    """Its `huggingface` back end fixes bfloat16, loads SmolVLM without its language head, and pads
    on the right. So it is handed the network and those settings; its loop is unchanged.
    """
    config = cached_file(student["model"], "config.json", revision=student["revision"])
    directory = str(Path(config).parent)
    model = Huggingface(directory, device="cpu", device_map="cpu", batch_size=batch_size)
    model._model = AutoModelForImageTextToText.from_pretrained(
        directory, dtype=torch.float32
    ).eval()
    model.processor.tokenizer.padding_side = "left"
    for name, value in student["image_options"].items():
        setattr(model.processor.image_processor, name, value)
    model.processor = ImageOnlyProcessor(model.processor)
    model.clean = lambda: None  # it would delete the network after each task
    return model


def write_task(directory, rows, max_tokens):
    directory.mkdir()
    (directory / "test.json").write_text(json.dumps([row | {"answer": ""} for row in rows]))
    (directory / "utils.py").write_text(TASK_CODE)
    task = {
        "task": directory.name,
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(directory / "test.json")}},
        "test_split": "test",
        "output_type": "generate_until",
        "doc_to_text": "prompt",
        "doc_to_target": "answer",
        "generation_kwargs": {"max_new_tokens": max_tokens, "temperature": 0, "do_sample": False},
        "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
    }
    text = yaml.safe_dump(task) + "doc_to_messages: !function utils.messages\n"
    (directory / "task.yaml").write_text(text)


def evaluate_task(model, directory):
    """Return the seconds and responses. Loading the model and the task is not timed."""
    manager = TaskManager(include_path=str(directory), include_defaults=False)
    tasks = get_task_dict([directory.name], manager, "chat")
    model.task_dict[directory.name] = tasks[directory.name].dataset
    start = time.perf_counter()
    results = evaluate(model, tasks, bootstrap_iters=0, log_samples=True)
    seconds = time.perf_counter() - start
    samples = sorted(results["samples"][directory.name], key=lambda sample: sample["doc_id"])
    return {"seconds": seconds, "responses": [sample["filtered_resps"][0] for sample in samples]}


def main(directory):
    job, responses = json.loads((directory / "job.json").read_text()), {}
    model = load_model(job["student"], job["batch_size"])
    tasks = {"warm-up": next(iter(job["tasks"].values()))[:1], **job["tasks"]}
    for number, (name, rows) in enumerate(tasks.items()):
        write_task(directory / f"task{number}", rows, job["max_tokens"])
        responses[name] = evaluate_task(model, directory / f"task{number}")
    (directory / "responses.json").write_text(json.dumps(responses))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
