"""One step of training, and the state that it changes."""

import math
from collections.abc import Iterator, Sequence

import torch
from transformers import get_cosine_schedule_with_warmup

from scigram.core.errors import UserError
from scigram.core.options import StageSettings
from scigram.trainer.adaptive_sampling import Validation
from scigram.trainer.batches import Row, shard_batch
from scigram.trainer.distributed import DistributedContext
from scigram.trainer.examples import Examples
from scigram.trainer.job import Record
from scigram.trainer.trainable_parameters import TrainableParameters
from scigram.trainer.unpacked_examples import UnpackedExamples

MAX_GRADIENT_NORM = 1.0


class TrainingStep:
    def __init__(
        self,
        parameters: TrainableParameters,
        examples: Examples | UnpackedExamples,
        settings: StageSettings,
        step_count: int,
        distributed: DistributedContext,
    ) -> None:
        self.parameters = parameters
        self.examples = examples
        self.distributed = distributed
        self.seed = settings.seed
        optimizer = torch.optim.AdamW(parameters.groups, weight_decay=0, fused=True)
        # Rounded down: a warm-up's first step has rate zero, which a short stage cannot spare.
        warmup_steps = int(settings.warmup * step_count)
        self.schedule = get_cosine_schedule_with_warmup(optimizer, warmup_steps, step_count)
        self.optimizer = distributed.accelerator.prepare(optimizer)
        self.log: list[dict[str, float]] = []  # one row per step, so also the data position
        self.validations: list[Validation] = []
        self.best_weights: list[torch.Tensor] = []  # at the validation with the highest score

    def step(self, batch: Sequence[Row]) -> dict[str, float]:
        """Run one optimizer step and return its log row. Supervised tokens weigh equally."""
        distributed, accelerator = self.distributed, self.distributed.accelerator
        torch.manual_seed(self.seed + len(self.log))  # for dropout, so that resuming is exact
        supervised_count, total_loss = sum(row.supervised for row in batch), 0.0
        for loss in self.compute_losses(
            shard_batch(batch, distributed.world_size)[distributed.rank]
        ):
            accelerator.backward(loss.requires_grad_() / supervised_count)  # may have no graph
            total_loss += loss.item() / supervised_count
        self.examples.backpropagate_into_encoder()
        distributed.sum_gradients(self.parameters.weights)
        total_loss = sum(distributed.gather_items([total_loss]))
        self.require_finite("loss is", total_loss)
        if any(weight.grad is not None for weight in self.parameters.weights):
            self._update_weights()
        learning_rate = self.schedule.get_last_lr()[-1]
        self.log.append(
            {"step": len(self.log) + 1, "loss": total_loss, "learning_rate": learning_rate}
        )
        self.schedule.step()
        return self.log[-1]

    def compute_losses(self, records: Sequence[Record]) -> Iterator[torch.Tensor]:
        """Yield the summed loss of each pack's responses."""
        for members, log_probs in self.compute_log_probs(records):
            yield -log_probs.sum() * bool(members)

    def compute_log_probs(
        self, records: Sequence[Record]
    ) -> Iterator[tuple[list[int], torch.Tensor]]:
        """Yield each pack's indexes into `records` (none if idle), and their log-probabilities."""
        passes = self.examples.build_forward_passes(records)
        idle_count = self.distributed.count_forward_passes(len(passes)) - len(passes)
        for forward_pass in passes + [self.examples.build_idle_pass()] * idle_count:
            with self.distributed.accelerator.autocast():
                log_probs = forward_pass.compute_log_probs()
            yield forward_pass.members, log_probs

    def require_finite(self, description: str, value: float) -> None:
        if not math.isfinite(value):
            raise UserError(
                f"The {description} {value} after step {len(self.log)}. Lower this stage's "
                "learning rates or lengthen its `warmup`; in float16, set the student's `dtype` to "
                "bfloat16 or float32. The stage then restarts, and the stages before it are kept."
            )

    def _update_weights(self) -> None:
        accelerator = self.distributed.accelerator
        norm = accelerator.clip_grad_norm_(self.parameters.weights, MAX_GRADIENT_NORM)
        if accelerator.scaler is None:  # float16 overflows by design, and skips that step
            self.require_finite("gradient is", norm.item())
        self.optimizer.step()
        self.optimizer.zero_grad()
