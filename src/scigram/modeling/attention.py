"""An attention function that selects a kernel for each call.

On a CPU, plain matrix products are faster than torch's fused kernel for short sequences.
"""

from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import repeat_kv, sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from scigram.modeling import onednn
from scigram.modeling.packing import build_additive_mask

IMPLEMENTATION_NAME = "sdpa_or_products"
MAX_BLOCK_SCORES = 2**20  # so that they stay in the processor's cache
# Longer sequences go to the fused kernel, which keeps no scores for the backward pass.
MAX_TRAINING_LENGTH, MAX_INFERENCE_LENGTH = 640, 2048


def speed_up_attention(model: Any) -> None:
    """Make `model` use `compute_attention`, so that it accepts a `KVCache` as `kv_cache=`."""
    AttentionInterface.register(IMPLEMENTATION_NAME, compute_attention)
    AttentionMaskInterface.register(IMPLEMENTATION_NAME, sdpa_mask)
    model.set_attn_implementation(IMPLEMENTATION_NAME)


def compute_attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    kv_cache: Any = None,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    batch_size, head_count, length, head_size = query.shape
    scale, mask = options.get("scaling") or head_size**-0.5, attention_mask
    if kv_cache is not None:
        return kv_cache.compute_attention(module.layer_idx, query, key, value, scale), None
    if mask is not None and mask.shape[2] < length and module.is_causal:
        return _attend_with_causal_prefix(module, query, key, value, mask, **options), None
    if options.get("dropout") or not _is_matmul_faster(query, key):
        return sdpa_attention_forward(module, query, key, value, mask, **options)
    if mask is None and options.get("is_causal", module.is_causal):
        mask = torch.ones(length, length, dtype=torch.bool).tril()
    if mask is not None and mask.dtype == torch.bool:
        mask = build_additive_mask(mask, value.dtype)
    key, value = (repeat_kv(states, head_count // states.shape[1]) for states in (key, value))
    masks = [None] * batch_size if mask is None else mask.expand(batch_size, 1, length, length)
    outputs = map(_attend_by_blocks, query * scale, key, value, masks, strict=True)
    return torch.stack(list(outputs)), None


def attend_with_matmul(
    query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: torch.Tensor | None
) -> torch.Tensor:
    """Return the attention output. `query` is already scaled, and `mask` is additive."""
    scores = _multiply_matrices(query, key.mT)
    return _multiply_matrices((scores if mask is None else scores.add_(mask)).softmax(-1), value)


def _attend_with_causal_prefix(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    mask: torch.Tensor,
    **options: Any,
) -> torch.Tensor:
    """Return the attention output where `mask` has rows for the last tokens only."""
    prefix_length = query.shape[2] - mask.shape[2]
    prefix_states = [states[:, :, :prefix_length] for states in (query, key, value)]
    prefix, _ = sdpa_attention_forward(module, *prefix_states, None, **options)
    suffix_query = query[:, :, prefix_length:]
    suffix, _ = sdpa_attention_forward(module, suffix_query, key, value, mask, **options)
    return torch.cat([prefix, suffix], dim=1)


def _is_matmul_faster(query: torch.Tensor, key: torch.Tensor) -> bool:
    max_length = MAX_TRAINING_LENGTH if query.requires_grad else MAX_INFERENCE_LENGTH
    return onednn.is_preferred(query) and query.shape[2] == key.shape[2] <= max_length


def _attend_by_blocks(
    query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: torch.Tensor | None
) -> torch.Tensor:
    """Return the attention output of one sequence, computed in blocks of heads."""
    head_count = max(1, MAX_BLOCK_SCORES // query.shape[1] ** 2)
    blocks = zip(
        query.split(head_count), key.split(head_count), value.split(head_count), strict=True
    )
    return torch.cat([attend_with_matmul(*block, mask) for block in blocks]).transpose(0, 1)


def _multiply_matrices(left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    """Return `left @ right`. Torch uses oneDNN for bfloat16; float32 needs an unbatched call."""
    if left.dtype == torch.float32 and left.shape[:-2] == (1,) and not torch.is_grad_enabled():
        return onednn.apply_linear(left, right[0].mT.contiguous())
    return left @ right
