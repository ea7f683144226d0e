"""The trainer service with a fake child process, which writes the files of a real one."""

import json
from contextlib import suppress

from scigram.services.trainer import AccelerateTrainer
from scigram.trainer.checksums import append_checksum
from scigram.trainer.job import (
    CHECKPOINT_FILE,
    COST_FILE,
    JOB_FILE,
    LOG_FILE,
    TENSORBOARD_DIRECTORY,
)

SETTINGS = {"epochs": 1, "batch_size": 1, "projector_learning_rate": 1e-3}


class FakeTrainer(AccelerateTrainer):
    is_interrupted: bool = False

    def _launch(self, job):
        write_with_checksum(job.workspace / CHECKPOINT_FILE)
        (job.workspace / JOB_FILE).write_text(job.model_dump_json(), encoding="utf-8")
        log_directory = self.data_root / TENSORBOARD_DIRECTORY / job.output.name
        log_directory.mkdir(parents=True, exist_ok=True)
        (log_directory / "events.out.tfevents.1").write_bytes(b"events")
        if self.is_interrupted:
            raise InterruptedError
        job.output.mkdir()
        (job.output / "model.safetensors").write_bytes(b"weights")
        (job.output / "config.json").write_text("{}")
        (job.output / LOG_FILE).write_text("[]")
        (job.output / COST_FILE).write_text(json.dumps({"tokens": 1}))


def write_with_checksum(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w+b") as file:
        file.write(b"tensors")
        append_checksum(file)
    return path


def train_model(data_root, stage="vit", after=None):
    """Return the directory of the tuned model."""
    directory, _ = FakeTrainer(data_root=data_root).train(
        {"model": "publisher/model"}, after, stage, [], SETTINGS
    )
    return data_root / directory


def interrupt_training(data_root, stage, after=None):
    """Return the workspace that the interrupted stage leaves."""
    with suppress(InterruptedError):
        FakeTrainer(data_root=data_root, is_interrupted=True).train(
            {"model": "publisher/model"}, after, stage, [], SETTINGS
        )
    (workspace,) = data_root.glob(f"06_models/{stage}-*.unfinished")
    return workspace
