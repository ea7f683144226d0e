"""Training on a CUDA GPU, against the same job on the CPU."""

import pytest
import torch
from accelerate.state import AcceleratorState
from trained import ARCHITECTURES, load_weights, read_losses

from scigram.modeling import forward_pass
from scigram.trainer import loop
from scigram.trainer.encoder import SplitEncoder
from scigram.trainer.training_step import TrainingStep

pytestmark = pytest.mark.skipif(not torch.cuda.device_count(), reason="needs a CUDA GPU")


def train_on_device(job, device):
    """Return the loss of each step."""
    AcceleratorState._reset_state(reset_partial_state=True)
    job.model["device"] = device
    loop.train_stage(job)
    return read_losses(job.output)


@pytest.mark.parametrize("name", ARCHITECTURES)
@pytest.mark.parametrize(
    ("dtype", "tolerance"), [("float32", 0.005), ("bfloat16", 0.03), ("float16", 0.03)]
)
def test_losses_equal_those_on_the_cpu(job_factory, name, dtype, tolerance):
    cpu_job, cuda_job = job_factory(name, "cpu"), job_factory(name, "cuda", dtype)
    cpu_job.feature_cache_gb = 0
    expected = train_on_device(cpu_job, "cpu")
    torch.cuda.reset_peak_memory_stats()
    assert train_on_device(cuda_job, "auto") == pytest.approx(expected, rel=tolerance)
    assert torch.cuda.max_memory_allocated() > torch.cuda.memory_allocated()
    assert {weight.dtype for weight in load_weights(cuda_job.output).values()} == {torch.float32}


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_partial_masks_with_gradient_checkpointing_keep_the_losses(job_factory, name, monkeypatch):
    expected = train_on_device(job_factory(name, "dense", "bfloat16"), "cuda")
    monkeypatch.setattr(forward_pass, "LONG_SEQUENCE_TOKENS", 8)
    job = job_factory(name, "partial", "bfloat16", gradient_checkpointing=True)
    assert train_on_device(job, "cuda") == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float16"])
def test_an_interrupted_stage_resumes(job_factory, dtype, monkeypatch):
    expected = train_on_device(job_factory(output="uninterrupted", dtype=dtype), "cuda")
    job, run_step, step_indexes = job_factory(dtype=dtype), TrainingStep.step, []

    def run_step_or_fail(training_step, batch):
        step_indexes.append(len(training_step.log))
        if len(step_indexes) == 4:
            torch.empty(2**50, device="cuda")
        return run_step(training_step, batch)

    monkeypatch.setattr(TrainingStep, "step", run_step_or_fail)
    with pytest.raises(torch.OutOfMemoryError):
        train_on_device(job, "cuda")
    assert train_on_device(job, "cuda") == pytest.approx(expected, rel=1e-3)
    assert step_indexes == [0, 1, 2, 3, 3, 4, 5]


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_the_next_stage_reads_cached_features(job_factory, name, monkeypatch):
    first, second = (job_factory(name, output, "bfloat16") for output in ("first", "second"))
    second.model["model"] = str(first.output)
    first_losses = train_on_device(first, "cuda")
    monkeypatch.delattr(SplitEncoder, "encode_image")
    assert train_on_device(second, "cuda")[0] < first_losses[0]
