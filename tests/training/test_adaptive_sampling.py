"""Adaptive sampling, early stopping, and a LoRA on the image encoder."""

import json
from collections import Counter
from unittest.mock import Mock

import pandas as pd
import pytest
import torch
from trained import load_weights

from scigram.core.options import StageSettings, TrainingOptions
from scigram.pipelines.common.tuning import train_stages
from scigram.trainer import loop
from scigram.trainer.adaptive_sampling import AdaptiveSampler, compute_task_weights
from scigram.trainer.batches import Row, plan_batches
from scigram.trainer.job import LOG_FILE, VALIDATION_FILE, Record
from scigram.trainer.training_step import TrainingStep

ADAPTIVE = {"validation_images": 4, "interval": 2, "max_stale_validations": 2}
ENCODER_LORA = {"layers": 1, "rank": 3, "alpha": 3, "learning_rate": 1e-2}
SCORES = {"mastered": 0.99, "flat": 0.4, "improving": 0.4}
VALIDATIONS = [{"step": 0, "scores": SCORES | {"improving": 0.2}}, {"step": 0, "scores": SCORES}]


def create_pair_rows(pair_count):
    """Return a row per task for each of the two images of each pair."""
    return [
        Row(Record(prompt=task, reply="a", image=f"{pair}{side}", task=task, group=f"{pair}"), 9, 1)
        for side in "ab"
        for pair in range(pair_count)
        for task in SCORES
    ]


def create_settings(**settings):
    return StageSettings(epochs=1, batch_size=6, projector_learning_rate=1, **settings)


def create_text_records(reply):
    return [
        {"prompt": f"Question {index}?", "reply": reply, "image": None, "task": f"task{index % 2}"}
        for index in range(40)
    ]


def test_weak_and_improving_tasks_have_the_highest_weight():
    weights = compute_task_weights(VALIDATIONS)
    assert 0 < weights["mastered"] < weights["flat"] < weights["improving"]


def test_a_round_thins_mastered_tasks_and_keeps_pairs_whole():
    settings = create_settings(adaptive_sampling=ADAPTIVE | {"interval": 100})
    sampler = AdaptiveSampler(create_pair_rows(300), settings, settings.adaptive_sampling)
    batches = sampler.plan_round(VALIDATIONS)
    task_counts = Counter(row.record.task for batch in batches for row in batch)
    assert task_counts["mastered"] < 0.5 * task_counts["improving"]
    for batch in batches:
        assert set(Counter((row.record.group, row.record.task) for row in batch).values()) == {2}
    validation_groups = {row.record.group for row in sampler.validation_rows}
    assert len(validation_groups) == 2
    assert not validation_groups & {row.record.group for batch in batches for row in batch}


def test_planned_batches_keep_pairs_together_and_stop_at_max_steps():
    batches = plan_batches(create_pair_rows(20), create_settings(max_steps=5))
    assert [len({row.record.group for row in batch}) for batch in batches] == [1] * 5


def test_a_step_budget_passes_only_the_groups_that_it_can_use():
    rows = [row.record.model_dump() for row in create_pair_rows(20)]
    instructions = pd.DataFrame(rows).assign(subset="vit", split="train")
    trainer = Mock(**{"train.return_value": ("tuned", []), "left_out.return_value": []})
    options = TrainingOptions(stages=["vit"], vit=create_settings(max_steps=5))
    train_stages(instructions, Mock(), trainer, options)
    records = trainer.train.call_args.args[3]
    assert list(Counter(record["group"] for record in records).values()) == [6] * 5


def test_a_resumed_adaptive_stage_equals_an_uninterrupted_one(job_factory, monkeypatch):
    settings = {"records": create_text_records("Yes"), "adaptive_sampling": ADAPTIVE}
    whole, resumed = (job_factory(output=name, max_steps=5, **settings) for name in "ab")
    for job in (whole, resumed):
        job.workspace.mkdir()
    loop.train_stage(whole)
    run_step = TrainingStep.step

    def fail_at_fourth_step(self, batch):
        if len(self.log) == 3:
            raise InterruptedError
        return run_step(self, batch)

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(TrainingStep, "step", fail_at_fourth_step)
        loop.train_stage(resumed)
    loop.train_stage(resumed)
    validations = json.loads((resumed.output / VALIDATION_FILE).read_text())
    assert [validation["step"] for validation in validations] == [0, 2, 4, 5]
    assert validations == json.loads((whole.output / VALIDATION_FILE).read_text())
    torch.testing.assert_close(load_weights(resumed.output), load_weights(whole.output))


def test_a_stage_that_only_gets_worse_stops_and_keeps_its_first_weights(job_factory, monkeypatch):
    job = job_factory(records=create_text_records("Yes"), adaptive_sampling=ADAPTIVE)
    job.workspace.mkdir()
    compute_losses = TrainingStep.compute_losses
    monkeypatch.setattr(
        TrainingStep, "compute_losses", lambda *args: (-loss for loss in compute_losses(*args))
    )
    loop.train_stage(job)
    assert len(json.loads((job.output / LOG_FILE).read_text())) == 4
    torch.testing.assert_close(load_weights(job.output), load_weights(job.model["model"]))


@pytest.mark.parametrize("name", ["smolvlm", "qwen3_vl", "parts"])
def test_an_encoder_lora_changes_one_encoder_layer(job_factory, name):
    job = job_factory(
        name, epochs=1, lora=None, projector_learning_rate=0, encoder_lora=ENCODER_LORA
    )
    job.workspace.mkdir()
    loop.train_stage(job)
    before, after = load_weights(job.model["model"]), load_weights(job.output)
    changed = [key for key in before if not torch.equal(before[key], after[key])]
    layers = {next(part for part in key.split(".") if part.isdigit()) for key in changed}
    assert len(layers) == 1 and all("vis" in key for key in changed)
