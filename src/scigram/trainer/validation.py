"""Train in rounds, with a validation before each, and end on the best weights."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

import torch

from scigram.trainer.adaptive_sampling import AdaptiveSampler, find_best_index, get_task
from scigram.trainer.batches import Row, shard_batch
from scigram.trainer.training_step import TrainingStep

logger = logging.getLogger(__name__)


def generate_batches(sampler: AdaptiveSampler, training_step: TrainingStep) -> Iterator[list[Row]]:
    """Yield the batches that `training_step` has not run, then restore its best weights."""
    validations, step = training_step.validations, 0
    for index in range(sampler.step_count + 1):
        if index == len(validations):
            _record_validation(training_step, sampler.validation_rows)
        history = validations[: index + 1]
        if step == sampler.step_count or sampler.has_converged(history):
            break
        batches = sampler.plan_round(history)
        yield from batches[len(training_step.log) - step :]
        step += len(batches)
    training_step.parameters.set_weights(training_step.best_weights)
    if training_step.distributed.is_main_process:
        best = validations[find_best_index(validations)]
        logger.info(
            "Validation score: %.3f before training, and at best %.3f, at step %d of %d",
            *(fmean(validations[0]["scores"].values()), fmean(best["scores"].values())),
            *(best["step"], step),
        )


def _record_validation(training_step: TrainingStep, rows: Sequence[Row]) -> None:
    validations = training_step.validations
    scores = _compute_task_scores(training_step, rows)
    validations.append({"step": len(training_step.log), "scores": scores})
    if find_best_index(validations) == len(validations) - 1:
        weights = training_step.parameters.weights
        training_step.best_weights = [weight.detach().to("cpu", copy=True) for weight in weights]


@torch.no_grad()
def _compute_task_scores(training_step: TrainingStep, rows: Sequence[Row]) -> dict[str, float]:
    """Return, by task, the mean probability of the correct response."""
    distributed = training_step.distributed
    records = shard_batch(rows, distributed.world_size)[distributed.rank]
    tasks = {id(row.record): get_task(row) for row in rows}
    results = [
        (tasks[id(records[member])], math.exp(log_prob))
        for members, log_probs in training_step.compute_log_probs(records)
        for member, log_prob in zip(members, log_probs.tolist(), strict=False)
    ]
    probabilities = defaultdict(list)
    for task, probability in sorted(distributed.gather_items(results)):
        probabilities[task].append(probability)
    return {task: fmean(values) for task, values in probabilities.items()}
