"""Instructions a second and peak memory of each default stage, against TRL's SFTTrainer.

Each side runs in a new process and is timed from its loaded model to its last step. Ours starts
with an empty feature cache, so its time includes reading, encoding and storing every image.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from results import report

from scigram.trainer.job import EXCLUDED_ROWS_FILE, Job
from scigram.trainer.launch import build_environment

HERE = Path(__file__).resolve().parent
CAPTION_CHARACTERS = 600  # a paragraph
THREAD_WAITING = ("OMP_WAIT_POLICY", "GOMP_SPINCOUNT")  # ours; TRL keeps its default, which spins


def time_trainer(job_file):
    from scigram.services.local_chat import LocalChat
    from scigram.trainer.distributed import DistributedContext
    from scigram.trainer.loop import fit_model

    job = Job.model_validate_json(job_file.read_bytes())
    model, processor = LocalChat(**job.model).load()
    team = DistributedContext(dtype=job.model["dtype"])
    start, cpu = time.perf_counter(), time.process_time()
    parts, reports = fit_model(job, model, processor, team)
    seconds = {"seconds": time.perf_counter() - start, "cpu": time.process_time() - cpu}
    assert not reports[EXCLUDED_ROWS_FILE]
    print(json.dumps({**seconds, "trained": sum(w.numel() for w in parts.weights)}))


class RowFactory:
    """Public questions and text, in the shapes of the paper's three subsets."""

    def __init__(self, data, catalog):
        self.prompt, self.store = catalog.load("answer_prompt"), catalog.load("image_store")
        files = sorted((data / "scienceqa/images").rglob("image.png"))
        self.pictures = iter(random.Random(0).sample(files, len(files)))
        self.diagram = iter(json.loads((data / "ai2d/questions_flat.json").read_bytes()))
        self.science = list(json.loads((data / "scienceqa/problems.json").read_bytes()).values())
        self.text = map(json.loads, (data / "openbookqa/train.jsonl").read_text().splitlines())

    def build_align_rows(self, count):
        """Return three paragraphs for each image."""
        texts = sorted({p["lecture"] for p in self.science if len(p["lecture"]) > 500})
        pictures = [image for _ in range(count // 3) for image in [self._store_next_image()] * 3]
        return [
            {"prompt": "Describe this diagram.", "reply": text[:CAPTION_CHARACTERS], "image": image}
            for image, text in zip(pictures, texts, strict=False)
        ]

    def build_vit_rows(self, count):
        """Return four AI2D questions for each image."""
        rows = []
        for image in [image for _ in range(count // 4) for image in [self._store_next_image()] * 4]:
            question, _, options = next(self.diagram)["user_text"].partition("\n")
            options = [option[3:] for option in options.split("  ")]
            rows.append(self._build_row(question.removeprefix("Question: "), options, image))
        return rows

    def build_m3_rows(self, count):
        """Return rows that are half diagram questions, a quarter ScienceQA and a quarter
        text-only."""
        rows = self.build_vit_rows(count // 2)
        for problem in random.Random(0).sample(self.science, count // 4):
            image = self._store_next_image() if problem["image"] else None
            rows.append(
                self._build_row(problem["question"], problem["choices"], image, problem["hint"])
            )
            asked = next(self.text)["question"]
            rows.append(
                self._build_row(asked["stem"], [option["text"] for option in asked["choices"]])
            )
        return rows

    def _store_next_image(self):
        return self.store.put(next(self.pictures).read_bytes())

    def _build_row(self, question, options, image=None, context=None):
        from scigram.questions.turns import format_instruction

        asked = {"question": question, "options": options, "image": image, "context": context}
        answer = random.Random(question).randrange(len(options))
        asked |= {"question_id": question, "answer": answer}
        prompt, response = format_instruction(asked, self.prompt)
        return {"prompt": prompt, "reply": response, "image": image}


def write_job(data, stage, count):
    """The default student, trainer and settings, in a new `data_root`."""
    from common import load_default_catalog

    from scigram.modeling.hardware import select_device, select_dtype

    catalog = load_default_catalog()
    student, trainer = catalog.load("student"), catalog.load("trainer")
    dtype = str(select_dtype(student.dtype, select_device())).removeprefix("torch.")
    job = Job(
        stage=stage,
        model={**student.weights(), "data_root": student.data_root, "dtype": dtype},
        settings=catalog.load(f"params:training.{stage}"),
        records=getattr(RowFactory(data, catalog), f"build_{stage}_rows")(count),
        output=student.data_root / stage,
        checkpoint_seconds=trainer.checkpoint_seconds,
        feature_cache_gb=trainer.feature_cache_gb,
    )
    (file := student.data_root / "job.json").write_text(job.model_dump_json())
    return file, len(job.records) * job.settings.epochs


def measure_command(instructions, variables, *command):
    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen([*map(str, command)], stdout=output, env=variables)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"{command} failed")
        output.seek(0)
        result = json.loads(output.read().splitlines()[-1])
    return {**result, "rate": instructions / result["seconds"], "gb": usage.ru_maxrss * 1024 / 1e9}


def compare_trainers(stage, job_file, instructions, args):
    ours = measure_command(
        instructions, build_environment(), sys.executable, __file__, job_file, "--ours"
    )
    print(f"{stage}, {instructions} instructions. Ours: {ours}")
    plain = {name: value for name, value in os.environ.items() if name not in THREAD_WAITING}
    helped = {"TRL helped": ["--helped"]} if args.helped else {}
    for name, flags in {"TRL": [], **helped}.items():
        baseline = (args.peer, HERE / "training_trl.py", job_file)
        tried = {
            rows: measure_command(instructions, plain, *baseline, rows, *flags)
            for rows in args.rows_a_pass
        }
        print(f"{name}, by rows a pass: {tried}")
        trl = max(tried.values(), key=lambda result: result["rate"])
        assert trl["trained"] == ours["trained"], "the two sides must train the same weights"
        targets = (">= 3x", "<= 1x") if (stage, name) == ("vit", "TRL") else ("", "")
        measures = [("rate", "instructions a second"), ("gb", "peak GB")]
        for (key, unit), target in zip(measures, targets, strict=True):
            ratio = f"{ours[key] / trl[key]:.2f}x"
            report(f"Training {stage} against {name}, {unit}", ours[key], trl[key], ratio, target)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--peer", default=sys.executable, help="a Python that has trl")
    parser.add_argument(
        "--helped", action="store_true", help="TRL too as training_trl.py patches it"
    )
    parser.add_argument("--rows-a-pass", type=int, nargs="+", default=[1, 4], help="for TRL")
    for stage, rows in {"vit": 32, "align": 15, "m3": 8}.items():
        parser.add_argument(f"--{stage}", type=int, default=rows, help="its rows; 0 skips it")
    parser.add_argument("--ours", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.ours:
        return time_trainer(args.data)
    for stage in ("vit", "align", "m3"):
        if count := getattr(args, stage):
            compare_trainers(stage, *write_job(args.data, stage, count), args)


if __name__ == "__main__":
    main()
