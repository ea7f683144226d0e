"""The training loop of one stage: load, fit and save."""

import json
import shutil
import time
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import torch

from scigram.core.files import flush_to_disk
from scigram.core.options import StageSettings
from scigram.core.progress import create_progress_bar
from scigram.modeling.architectures import can_pack, get_projectors
from scigram.modeling.attention import speed_up_attention
from scigram.modeling.loading import finish_loading, load_class_and_processor
from scigram.modeling.model_source import ModelSource
from scigram.modeling.onednn import reroute_frozen_layers
from scigram.modeling.rounding import has_float32_update
from scigram.storage.images import open_image
from scigram.trainer.adaptive_sampling import AdaptiveSampler
from scigram.trainer.batches import Row, plan_batches
from scigram.trainer.checkpoint import (
    quarantine_corrupt_checkpoint,
    require_finite_weights,
    restore_checkpoint,
    save_checkpoint,
)
from scigram.trainer.distributed import DistributedContext
from scigram.trainer.encoder import SplitEncoder
from scigram.trainer.examples import Examples, collect_images
from scigram.trainer.feature_cache import FeatureCache
from scigram.trainer.filtering import filter_records
from scigram.trainer.job import (
    CHECKPOINT_FILE,
    COST_FILE,
    EXCLUDED_ROWS_FILE,
    LOG_FILE,
    TENSORBOARD_DIRECTORY,
    VALIDATION_FILE,
    Job,
)
from scigram.trainer.tensorboard_writer import open_tensorboard_writer
from scigram.trainer.trainable_parameters import TrainableParameters
from scigram.trainer.training_step import TrainingStep
from scigram.trainer.unpacked_examples import UnpackedExamples
from scigram.trainer.validation import generate_batches


def train_stage(job: Job) -> None:
    distributed = DistributedContext(
        job.model.get("device", "auto"), job.model.get("dtype", "auto")
    )
    # On the CPU at first: under FSDP the whole model may not fit a GPU.
    model, processor = _load_on_cpu(job, distributed.dtype)
    if has_float32_update(model):  # the projector continues from its unrounded weights
        state = get_projectors(_load_on_cpu(job, torch.float32)[0]).state_dict()
        get_projectors(model).float().load_state_dict(state)
    parameters, reports = fit_model(job, model, processor, distributed)
    distributed.close_process_group()
    if distributed.is_main_process:
        if distributed.is_sharded or distributed.dtype != torch.float32:
            # The frozen weights in memory are partial or rounded, so they are loaded again.
            trained_weights = parameters.weights
            parameters = TrainableParameters(_load_on_cpu(job, torch.float32)[0], job.settings)
            parameters.set_weights(trained_weights)
        _save_model(job, parameters.merge_adapter(), processor, reports)


def fit_model(
    job: Job, model: Any, processor: Any, distributed: DistributedContext
) -> tuple[TrainableParameters, dict[str, Any]]:
    """Train `model` in place from any checkpoint. Return its parameters, and reports by name."""
    torch.manual_seed(job.settings.seed)
    parameters = TrainableParameters(model, job.settings)
    distributed.move_to_device(model)
    started_at, settings = time.monotonic(), job.settings
    examples = _build_examples(job, parameters, processor, distributed)
    rows, excluded_rows = filter_records(job, examples, distributed)
    sampler = _create_sampler(rows, settings)
    planned_batches = [] if sampler else plan_batches(rows, settings)
    step_count = sampler.step_count if sampler else len(planned_batches)
    training_step = TrainingStep(parameters, examples, settings, step_count, distributed)
    _resume_from_checkpoint(training_step, job.workspace / CHECKPOINT_FILE)
    batches: Iterable[list[Row]] = planned_batches[len(training_step.log) :]
    if sampler:
        batches = generate_batches(sampler, training_step)
    if distributed.is_main_process:
        batches = _record_steps(job, training_step, batches, step_count)
    prepared_at, token_count = time.monotonic(), 0
    for batch in batches:
        training_step.step(batch)
        token_count += sum(row.tokens for row in batch)
    require_finite_weights(training_step)
    cost = {
        "preparing_seconds": prepared_at - started_at,
        "seconds": time.monotonic() - prepared_at,
        "tokens": token_count,
    }
    reports = {LOG_FILE: training_step.log, EXCLUDED_ROWS_FILE: excluded_rows, COST_FILE: cost}
    if sampler:
        reports[VALIDATION_FILE] = training_step.validations
    return parameters, reports


def _create_sampler(rows: list[Row], settings: StageSettings) -> AdaptiveSampler | None:
    """Return the stage's adaptive sampler, or None if it has none or too few images to validate."""
    if not settings.adaptive_sampling:
        return None
    sampler = AdaptiveSampler(rows, settings, settings.adaptive_sampling)
    return sampler if sampler.validation_rows else None


def _resume_from_checkpoint(training_step: TrainingStep, path: Path) -> None:
    if training_step.distributed.is_main_process:
        quarantine_corrupt_checkpoint(path)
    # Rank 0 decides, as other machines may see the rename late.
    if training_step.distributed.gather_items([path.exists()])[0]:
        restore_checkpoint(training_step, path)


def _load_on_cpu(job: Job, dtype: torch.dtype) -> tuple[Any, Any]:
    """Return the starting model of `job` in `dtype`, and its processor."""
    source = ModelSource(job.model["model"], job.model.get("revision", "main"))
    image_options = job.model.get("image_options", {})
    model_class, processor = load_class_and_processor(source, image_options, needs_vision=True)
    model = source.load_part(model_class, dtype=dtype, attn_implementation="sdpa")
    finish_loading(model, model_class, source, image_options)
    return model, processor


def _build_examples(
    job: Job, parameters: TrainableParameters, processor: Any, distributed: DistributedContext
) -> Examples | UnpackedExamples:
    model, settings = parameters.model, job.settings
    if not can_pack(model.config):
        return UnpackedExamples(model, processor, partial(open_image, job.data_root))
    speed_up_attention(model)
    reroute_frozen_layers(model.get_encoder(modality="image"), parameters.encoder_layers)
    encoder = SplitEncoder(model, processor, settings.tiling, bool(settings.encoder_lora))
    cache = None
    if job.feature_cache_gb and not encoder.is_trained:
        cache = FeatureCache(
            job.data_root, encoder.compute_fingerprint(), job.feature_cache_gb * 1e9
        )
        cache.reserve_capacity(
            set(collect_images(job.records)), distributed.rank, distributed.world_size
        )
        distributed.accelerator.wait_for_everyone()  # every rank lists the files before any write
    return Examples(
        encoder, partial(open_image, job.data_root), cache, not settings.adaptive_sampling
    )


def _record_steps(
    job: Job, training_step: TrainingStep, batches: Iterable[list[Row]], step_count: int
) -> Iterator[list[Row]]:
    """Yield `batches`. After each, update the progress bar, TensorBoard and any due checkpoint."""
    completed_count, saved_at = len(training_step.log), time.monotonic()
    counts = {"initial": completed_count, "total": step_count}
    with open_tensorboard_writer(
        job.data_root / TENSORBOARD_DIRECTORY / job.output.name, completed_count + 1
    ) as write_scalars:
        for batch in create_progress_bar(f"Training {job.stage}", "steps", batches, **counts):
            yield batch
            write_scalars(**training_step.log[-1])
            if time.monotonic() - saved_at >= job.checkpoint_seconds:
                save_checkpoint(training_step, job.workspace / CHECKPOINT_FILE)
                saved_at = time.monotonic()


def _save_model(job: Job, model: Any, processor: Any, reports: dict[str, Any]) -> None:
    """Write the model in the workspace and rename it, so that `job.output` is never partial."""
    directory = job.workspace / "model"
    shutil.rmtree(directory, ignore_errors=True)
    model.save_pretrained(directory)
    processor.save_pretrained(directory)
    for name, report in reports.items():
        (directory / name).write_text(json.dumps(report))
    flush_to_disk(directory)
    directory.rename(job.output)
