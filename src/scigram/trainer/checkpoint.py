"""Save and restore the state that resumes a stage exactly, with any number of processes.

The step is the length of the log. The data order and each step's random state are derived from the
step and the seed.
"""

import logging
from pathlib import Path
from typing import Any

import torch

from scigram.core.errors import UserError
from scigram.core.files import write_atomically
from scigram.trainer.checksums import append_checksum, is_intact_archive
from scigram.trainer.training_step import TrainingStep

logger = logging.getLogger(__name__)

FORMAT_VERSION = 3  # adds the validations and the best weights to version 2


def save_checkpoint(training_step: TrainingStep, path: Path) -> None:
    """Write the checkpoint to `path`. Raise UserError instead if a weight is not finite."""
    require_finite_weights(training_step)
    scaler = training_step.distributed.accelerator.scaler
    state = {
        "format_version": FORMAT_VERSION,
        "weights": [weight.detach() for weight in training_step.parameters.weights],
        "optimizer": training_step.optimizer.state_dict(),
        "schedule": training_step.schedule.state_dict(),
        "scaler": scaler and scaler.state_dict(),
        "seed": training_step.seed,
        "log": training_step.log,
        "validations": training_step.validations,
        "best_weights": training_step.best_weights,
    }
    # Given a path, torch would not report ENOSPC as the cause of a failed write.
    with write_atomically(path) as staging_path, staging_path.open("w+b") as file:
        torch.save(state, file)
        append_checksum(file)


def quarantine_corrupt_checkpoint(path: Path) -> None:
    """Rename `path` if it exists and fails its checksum, so that the stage restarts."""
    if path.exists() and not is_intact_archive(path):
        new_path = path.replace(f"{path}.corrupt")
        logger.warning(
            "The checkpoint %s is corrupt. It was renamed to %s, and the stage restarts at step 1.",
            path,
            new_path.name,
        )


def restore_checkpoint(training_step: TrainingStep, path: Path) -> None:
    state = torch.load(path, map_location="cpu")
    if state["format_version"] > FORMAT_VERSION:
        raise UserError(f"{path} was written by a newer scigram. Upgrade scigram to use it.")
    if state["format_version"] == 1:
        state = _migrate_format_1(state, training_step)
    training_step.parameters.set_weights(state["weights"])
    training_step.optimizer.load_state_dict(state["optimizer"])
    training_step.schedule.load_state_dict(state["schedule"])
    scaler = training_step.distributed.accelerator.scaler
    if state["scaler"] and scaler:
        scaler.load_state_dict(state["scaler"])
    training_step.seed, training_step.log = state["seed"], state["log"]
    training_step.validations = state.get("validations", [])
    training_step.best_weights = state.get("best_weights", [])


def require_finite_weights(training_step: TrainingStep) -> None:
    norm = torch.nn.utils.get_total_norm(training_step.parameters.weights, float("inf"))
    training_step.require_finite("weights reach", norm.item())


def _migrate_format_1(state: dict[str, Any], training_step: TrainingStep) -> dict[str, Any]:
    """Return `state` in the current format. Format 1 held the projector even at a rate of zero."""
    groups = state["optimizer"]["param_groups"]
    if len(groups) > len(training_step.parameters.groups):
        projector = groups.pop(0)["params"]
        for index in projector:
            state["optimizer"]["state"].pop(index, None)
        del state["weights"][: len(projector)]
        for name in ("base_lrs", "_last_lr", "lr_lambdas"):
            del state["schedule"][name][0]
    return {**state, "scaler": None, "seed": training_step.seed}
