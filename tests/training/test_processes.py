"""SIGKILL and distributed training, with real processes."""

import signal
import subprocess
import sys

import pytest
import torch
import yaml
from trained import ARCHITECTURES, load_weights, read_losses
from trainer_processes import find_free_port, run_trainer

from scigram.services.student import Student
from scigram.services.trainer import AccelerateTrainer
from scigram.trainer import loop

# Adam turns the rounding of a sum into a visible change only where a gradient is nearly zero.
ROUNDING = {"atol": 2e-3, "rtol": 0}


def assert_same_training(actual, expected):
    assert read_losses(actual) == pytest.approx(read_losses(expected), abs=1e-4)
    torch.testing.assert_close(load_weights(actual), load_weights(expected), **ROUNDING)


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_resumed_and_distributed_runs_match_an_uninterrupted_run(job_factory, name, tmp_path):
    """With batches of three, a rank may get text-only rows, fewer packs, or no rows."""
    one, killed, two = (
        job_factory(name, output, batch_size=3) for output in ("one", "killed", "two")
    )
    one.feature_cache_gb = 0
    assert run_trainer(one) == [0]

    assert run_trainer(killed, kill_at=5) == [-signal.SIGKILL]
    assert not killed.output.exists()
    assert run_trainer(killed) == [0]
    assert (tmp_path / "killed.steps").read_text().split() == [*"12345678"]
    torch.testing.assert_close(
        load_weights(killed.output), load_weights(one.output), atol=0, rtol=0
    )

    assert run_trainer(two, process_count=2) == [0, 0]
    assert_same_training(two.output, one.output)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("onevision", {"lora": None}),
        ("qwen3_vl", {"gradient_checkpointing": True}),
        ("parts", {"projector_learning_rate": 0}),
    ],
)
def test_fsdp_resumes_a_single_process_checkpoint(job_factory, name, settings):
    one, sharded = (
        job_factory(name, output, batch_size=3, **settings) for output in ("one", "sharded")
    )
    loop.train_stage(one)
    assert run_trainer(sharded, kill_at=3) == [-signal.SIGKILL]
    assert run_trainer(sharded, process_count=2, fsdp=True) == [0, 0]
    assert_same_training(sharded.output, one.output)


def test_an_accelerate_config_spans_two_machines(job_factory, records, tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    layout = {"distributed_type": "FSDP", "num_processes": 2, "num_machines": 2}
    rendezvous = {"main_process_ip": "127.0.0.1", "main_process_port": find_free_port()}
    (config := tmp_path / "two.yaml").write_text(yaml.safe_dump(layout | rendezvous))
    loop.train_stage(one := job_factory())
    trainer = AccelerateTrainer(data_root=tmp_path, accelerate_config=config)
    join = [sys.executable, "-m", "scigram.trainer.join", tmp_path, "1"]
    with subprocess.Popen(join) as second_machine:
        try:
            student, settings = Student(**one.model).weights(), one.settings.model_dump()
            directory, _ = trainer.train(student, None, "vit", records, settings)
        finally:
            second_machine.terminate()
    assert_same_training(tmp_path / directory, one.output)
    assert [*(tmp_path / "06_models").iterdir()] == [tmp_path / directory]
