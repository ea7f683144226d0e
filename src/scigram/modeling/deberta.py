"""DeBERTa without the relative positions that a short input cannot have."""

from typing import Any

import torch
from transformers.models.deberta_v2.modeling_deberta_v2 import DisentangledSelfAttention


def trim_relative_positions(model: torch.nn.Module) -> None:
    """Make each layer score only the relative distances that its input has, not all 512."""
    for layer in model.modules():
        if isinstance(layer, DisentangledSelfAttention) and layer.relative_attention:
            layer.register_forward_pre_hook(_trim_relative_embeddings, with_kwargs=True)


def _trim_relative_embeddings(layer: Any, args: Any, kwargs: dict[str, Any]) -> tuple[Any, Any]:
    positions, token_count = kwargs["rel_embeddings"], args[0].shape[1]
    middle = len(positions) // 2
    layer.pos_ebd_size = max_distance = min(token_count, middle)
    return args, kwargs | {
        "rel_embeddings": positions[middle - max_distance : middle + max_distance]
    }
