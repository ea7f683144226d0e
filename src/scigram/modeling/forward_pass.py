"""The forward pass of a chat or vision-language model on packs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from transformers.utils import ModelOutput

from scigram.modeling.packing import LONG_SEQUENCE_TOKENS, Pack, build_additive_mask
from scigram.modeling.unpacked import move_inputs


def compute_image_features(model: Any, inputs: Mapping[str, torch.Tensor]) -> torch.Tensor:
    """Return one row per image token. Qwen3-VL has extra columns for its first decoder layers."""
    output = model.get_image_features(**move_inputs(model, inputs), return_dict=True)
    levels = [output.pooler_output, *getattr(output, "deepstack_features", ())]
    rows = [torch.cat([part.reshape(-1, part.shape[-1]) for part in level]) for level in levels]
    return torch.cat(rows, dim=-1)


def run_pack(
    model: Any,
    pack: Pack,
    features: Sequence[torch.Tensor],
    logit_indexes: Sequence[int],
    cache: Any = None,
) -> torch.Tensor:
    """Return the logits at `logit_indexes`. `features` has one tensor for each of `pack.images`."""
    positions = torch.tensor(pack.positions, device=model.device)
    output = model(
        **_build_token_inputs(model, torch.tensor([pack.ids], device=model.device), features),
        attention_mask=_build_mask(model, pack),
        position_ids=positions.movedim(0, -1).unsqueeze(-2),
        logits_to_keep=torch.tensor(logit_indexes, device=model.device),
        cache=cache,
        use_cache=cache is not None,
    )
    return output.logits[0].float()


def _build_mask(model: Any, pack: Pack) -> torch.Tensor | None:
    """Return the attention mask of `pack`, or None if it is one causal sequence.

    A long first sequence gets no rows, which for a whole paper would take gigabytes:
    `compute_attention` passes it to the causal kernel.
    """
    first_length = len(pack.paths[0])
    if first_length == len(pack.ids):
        return None
    first_row = first_length if first_length > LONG_SEQUENCE_TOKENS else 0
    dtype = model.get_input_embeddings().weight.dtype
    return build_additive_mask(pack.build_mask(first_row, model.device)[None, None], dtype)


def _build_token_inputs(
    model: Any, ids: torch.Tensor, features: Sequence[torch.Tensor]
) -> dict[str, Any]:
    """Return the model's keyword arguments for `ids`, with `features` at the image tokens."""
    embed = model.get_input_embeddings()
    if not features:
        return {"inputs_embeds": embed(ids)}
    first, *deepstack_levels = torch.cat([*features]).split(embed.embedding_dim, dim=-1)
    if deepstack_levels:
        image = ModelOutput(
            pooler_output=[first], deepstack_features=[[d] for d in deepstack_levels]
        )
        return {"input_ids": ids, "mm_encoder_outputs": {"image": image}}
    embeddings, is_image = embed(ids), (ids == model.config.image_token_id).unsqueeze(-1)
    return {"inputs_embeds": embeddings.masked_scatter(is_image, first.to(embeddings))}


def compute_response_log_probs(
    model: Any, pack: Pack, features: Sequence[torch.Tensor]
) -> torch.Tensor:
    """Return the log-probability of the response of each sequence in `pack`."""
    logit_indexes, targets, member_indexes = [], [], []
    for member_index, (sequence, path) in enumerate(zip(pack.sequences, pack.paths, strict=True)):
        response_ids = sequence.ids[sequence.reply_start :]
        logit_indexes += path[sequence.reply_start - 1 : -1]
        targets += response_ids
        member_indexes += [member_index] * len(response_ids)
    unique_indexes, inverse_indexes = torch.tensor(logit_indexes).unique(return_inverse=True)
    log_probs = run_pack(model, pack, features, unique_indexes.tolist()).log_softmax(-1)[
        inverse_indexes, targets
    ]
    totals = log_probs.new_zeros(len(pack.members))
    return totals.index_add(0, torch.tensor(member_indexes, device=totals.device), log_probs)


@contextmanager
def use_float32_logits(model: Any, head: torch.nn.Linear, tokens: list[int]) -> Iterator[None]:
    """Compute the logits of `tokens` in float32. Rounded to bfloat16, close choices would tie."""
    weight = head.weight[tokens].float()
    bias = None if head.bias is None else head.bias[tokens].float()

    def recompute_logits(_: Any, inputs: tuple[torch.Tensor], logits: torch.Tensor) -> torch.Tensor:
        logits = logits.float()
        logits[..., tokens] = torch.nn.functional.linear(inputs[0].float(), weight, bias)
        return logits

    with model.get_output_embeddings().register_forward_hook(recompute_logits):
        yield
