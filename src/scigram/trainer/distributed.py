"""The distributed context: one process, replicated models (DDP), or a sharded model (FSDP).

The trainable parameters are small, so every process holds them all, and gradients are summed once
per step. Torch's DDP wrapper requires every rank to run the same passes through the same weights,
but ranks have different pack counts, and text-only packs skip the projector.
"""

import os
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as distributed
from accelerate import Accelerator, InitProcessGroupKwargs
from accelerate.utils import gather_object

from scigram.modeling.hardware import select_device, select_dtype

PRECISIONS = {torch.bfloat16: "bf16", torch.float16: "fp16", torch.float32: "no"}
PROCESS_GROUP_TIMEOUT = timedelta(hours=2)  # for the slowest process to prepare its data shard


class DistributedContext:
    def __init__(self, device: str = "auto", dtype: str = "auto") -> None:
        # If this stayed set, Accelerate and transformers would shard the image encoder too.
        is_fsdp_requested = os.environ.pop("ACCELERATE_USE_FSDP", "") == "true"
        selected_device = select_device(device)
        self.dtype = select_dtype(dtype, selected_device)
        self.accelerator = Accelerator(
            mixed_precision=PRECISIONS[self.dtype],
            cpu=selected_device.type == "cpu",
            kwargs_handlers=[InitProcessGroupKwargs(timeout=PROCESS_GROUP_TIMEOUT)],
        )
        self.rank, self.world_size = self.accelerator.process_index, self.accelerator.num_processes
        self.is_main_process = self.rank == 0
        self.is_sharded = is_fsdp_requested and self.world_size > 1
        self.device = self.accelerator.device if self.world_size > 1 else selected_device

    def move_to_device(self, model: Any) -> None:
        """Move `model` to the device. With FSDP, shard the decoder's frozen layers first."""
        if self.is_sharded:
            from torch.distributed.fsdp import fully_shard

            decoder = model.get_decoder()
            mesh = distributed.init_device_mesh(self.device.type, (self.world_size,))
            unsharded_weights = {weight for weight in decoder.parameters() if weight.requires_grad}
            unsharded_weights |= {*model.get_input_embeddings().parameters()}
            for module in (*decoder.layers, decoder):
                fully_shard(module, mesh=mesh, ignored_params=unsharded_weights)
            model.enable_input_require_grads()  # text-only packs need a backward pass too
        model.to(self.device)

    def count_forward_passes(self, pack_count: int) -> int:
        """Return the number of passes to run. FSDP's collectives need the same on every rank."""
        return max(self.gather_items([pack_count])) if self.is_sharded else max(pack_count, 1)

    def gather_items[Item](self, items: list[Item]) -> list[Item]:
        """Return the `items` of every process, concatenated in rank order."""
        return gather_object(items)

    def sum_gradients(self, weights: list[torch.nn.Parameter]) -> None:
        """All-reduce the gradients. One that is None on every rank stays None."""
        if self.world_size == 1:
            return
        gradient_indexes = self.gather_items(
            [i for i, weight in enumerate(weights) if weight.grad is not None]
        )
        for index in sorted(set(gradient_indexes)):
            weight = weights[index]
            if weight.grad is None:
                weight.grad = torch.zeros_like(weight)
            distributed.all_reduce(weight.grad)

    def close_process_group(self) -> None:
        self.accelerator.end_training()
