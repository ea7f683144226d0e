"""Training failures: their error messages, and resuming after them."""

import resource
import sys
from contextlib import contextmanager

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from trained import load_weights, read_losses

from scigram.core.errors import UserError
from scigram.core.full_disk import translate_disk_full_errors
from scigram.core.hashing import compute_digest
from scigram.modeling.architectures import get_projectors
from scigram.services.student import Student
from scigram.services.trainer import AccelerateTrainer
from scigram.trainer import examples, loop
from scigram.trainer.__main__ import main
from scigram.trainer.launch import Launch
from scigram.trainer.trainable_parameters import TrainableParameters


@pytest.fixture
def stage_runner(job_factory, records, tmp_path, monkeypatch):
    """A function that trains through the service, with the subprocess's work run in process."""

    def run_in_process(launch):
        main(launch.job_file)
        return [sys.executable, "-c", ""]

    def run_stage(**settings):
        job, trainer = (
            job_factory(**settings),
            AccelerateTrainer(data_root=tmp_path, checkpoint_seconds=0),
        )
        student = Student(**job.model).weights()
        directory, _ = trainer.train(student, None, "vit", records, job.settings.model_dump())
        return tmp_path / directory

    monkeypatch.setattr(Launch, "build_command", run_in_process)
    return run_stage


def fail_at_pass(monkeypatch, number, failure):
    """Multiply forward pass `number` by `failure()`. Return a list with one item per pass."""
    passes, original = [], examples.compute_response_log_probs

    def forward_or_fail(*arguments):
        passes.append(1)
        return original(*arguments) * (failure() if len(passes) == number else 1)

    monkeypatch.setattr(examples, "compute_response_log_probs", forward_or_fail)
    return passes


def find_checkpoint(tmp_path):
    (file,) = tmp_path.rglob(loop.CHECKPOINT_FILE)
    return file


def raise_out_of_memory():
    raise torch.OutOfMemoryError


@pytest.mark.parametrize("failure", [lambda: torch.empty(2**50), raise_out_of_memory])
def test_stage_resumes_with_gradient_checkpointing_after_out_of_memory(
    stage_runner, job_factory, monkeypatch, failure
):
    loop.train_stage(uninterrupted := job_factory())
    passes = fail_at_pass(monkeypatch, 4, failure)
    with pytest.raises(UserError, match=r"Memory ran out\. Set `gradient_checkpointing: true`"):
        stage_runner()
    directory = stage_runner(gradient_checkpointing=True)
    assert len(passes) == 7
    torch.testing.assert_close(load_weights(directory), load_weights(uninterrupted.output))
    assert stage_runner() == directory


@contextmanager
def limit_file_size():
    """Yield a function that sets RLIMIT_FSIZE, in bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        yield lambda size: resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize(
    ("last_step", "max_bytes"),
    [(3, 0), (3, 2000), (6, 150_000)],
    ids=["error file", "checkpoint", "model"],
)
def test_full_disk_is_reported_and_the_stage_resumes_from_its_checkpoint(
    stage_runner, job_factory, monkeypatch, tmp_path, capsys, last_step, max_bytes
):
    loop.train_stage(uninterrupted := job_factory())
    with (
        pytest.raises(UserError, match="There is no room to write in") as caught,
        translate_disk_full_errors(tmp_path),
        limit_file_size() as limit,
    ):
        passes = fail_at_pass(monkeypatch, last_step, lambda: limit(max_bytes) or 1)
        stage_runner()
    assert "memory" not in caught.value.message and "Traceback" not in capsys.readouterr().err
    assert not list(tmp_path.rglob("*.partial"))
    torch.testing.assert_close(
        load_weights(stage_runner()), load_weights(uninterrupted.output), atol=0, rtol=0
    )
    assert len(passes) <= 7


def test_single_process_does_not_use_the_accelerate_launcher(tmp_path):
    command = Launch(job_file=tmp_path, config=None).build_command()
    assert command == [sys.executable, "-m", "scigram.trainer", str(tmp_path)]


def test_finished_stage_is_detected_and_records_its_cost(
    stage_runner, job_factory, records, tmp_path
):
    job, trainer = job_factory(), AccelerateTrainer(data_root=tmp_path)
    arguments = (Student(**job.model).weights(), None, "vit", records, job.settings.model_dump())
    assert not trainer.is_trained(*arguments)
    cost = trainer.read_cost(str(stage_runner()))
    assert trainer.is_trained(*arguments)
    assert cost["tokens"] > 2 * sum(len(row["prompt"] + row["reply"]) for row in records)


def test_stage_does_not_start_from_a_damaged_model(stage_runner, job_factory, records, tmp_path):
    directory, job = stage_runner(), job_factory()
    (directory / "model.safetensors").write_bytes(b"damaged")
    arguments = (f"06_models/{directory.name}", "m3", records, job.settings.model_dump())
    with pytest.raises(UserError, match=f"{directory.name} is damaged"):
        AccelerateTrainer(data_root=tmp_path).train(Student(**job.model).weights(), *arguments)


def test_killed_subprocess_is_reported(stage_runner, monkeypatch):
    monkeypatch.setattr(Launch, "build_command", lambda _: ["sh", "-c", "kill -9 $$"])
    with pytest.raises(UserError, match="killed it for lack of memory: Set `gradient_check"):
        stage_runner()


def test_non_finite_loss_preserves_the_last_checkpoint(stage_runner, monkeypatch, tmp_path):
    fail_at_pass(monkeypatch, 3, lambda: float("nan"))
    with pytest.raises(UserError, match=r"loss is nan after step 2\. Lower this stage's learning"):
        stage_runner()
    saved = torch.load(find_checkpoint(tmp_path))
    assert len(saved["log"]) == 2 and all(weight.isfinite().all() for weight in saved["weights"])


@pytest.mark.parametrize("checkpoint_seconds", [0, 600])
def test_non_finite_weights_are_not_saved(job_factory, tmp_path, checkpoint_seconds):
    job = job_factory(projector_learning_rate=float("inf"), epochs=1, batch_size=10)
    job.checkpoint_seconds = checkpoint_seconds
    with pytest.raises(UserError, match="Lower this stage's learning rates"):
        loop.train_stage(job)
    assert not job.output.exists() and not [*tmp_path.rglob(loop.CHECKPOINT_FILE)]


def test_tensorboard_has_each_step_once_after_a_resume(stage_runner, monkeypatch, tmp_path):
    fail_at_pass(monkeypatch, 4, raise_out_of_memory)
    with pytest.raises(UserError):
        stage_runner()
    directory = stage_runner()
    events = EventAccumulator(str(tmp_path / loop.TENSORBOARD_DIRECTORY / directory.name)).Reload()
    assert [point.value for point in events.Scalars("loss")] == pytest.approx(
        read_losses(directory)
    )


@pytest.mark.parametrize("projector_rate", [1e-2, 0])
def test_a_checkpoint_of_format_1_resumes(job_factory, monkeypatch, tmp_path, projector_rate):
    """Format 1 trained the projector even at a rate of zero."""

    class Format1Parameters(TrainableParameters):
        def __init__(self, model, settings):
            super().__init__(model, settings.model_copy(update={"projector_learning_rate": 1}))
            self.groups[0]["lr"] = projector_rate
            get_projectors(model).requires_grad_(bool(projector_rate))

    uninterrupted, old = (
        job_factory(output=name, projector_learning_rate=projector_rate) for name in "ab"
    )
    loop.train_stage(uninterrupted)
    passes = fail_at_pass(monkeypatch, 4, raise_out_of_memory)
    with monkeypatch.context() as patch, pytest.raises(torch.OutOfMemoryError):
        patch.setattr(loop, "TrainableParameters", Format1Parameters)
        loop.train_stage(old)
    state = torch.load(find_checkpoint(tmp_path / "b.unfinished"))
    kept = {name: state[name] for name in ("weights", "optimizer", "schedule", "log")}
    torch.save({"format_version": 1, **kept}, find_checkpoint(tmp_path / "b.unfinished"))
    loop.train_stage(old)
    assert len(passes) == 7
    torch.testing.assert_close(
        load_weights(old.output), load_weights(uninterrupted.output), atol=0, rtol=0
    )


def test_model_without_left_out_json_is_reused(job_factory, records, stage_runner, tmp_path):
    job = job_factory()
    key = compute_digest(Student(**job.model).weights(), None, records, job.settings.model_dump())
    (directory := tmp_path / f"06_models/vit-{key[:12]}").mkdir(parents=True)
    (directory / "training_log.json").write_text("[]")
    assert stage_runner() == directory
    assert AccelerateTrainer(data_root=tmp_path).left_out(f"06_models/{directory.name}") == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "No such file"),
        ("distributed_type: DEEPSPEED", "`distributed_type` cannot be 'DEEPSPEED'"),
        ("distributed_type: FSDP\nnum_processes: two", "`num_processes` cannot be 'two'"),
        ("- [", "accelerate config --config_file"),
    ],
)
def test_invalid_accelerate_config_fails_the_check(tmp_path, text, message):
    if text:
        (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(UserError, match=message):
        AccelerateTrainer(
            data_root=tmp_path, accelerate_config=tmp_path / "config.yaml"
        ).check_available()
