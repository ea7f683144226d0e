"""Running a tuned float32 model in a 16-bit dtype without losing its weight update.

The starting weights are exact in bfloat16, and most of a merged LoRA update is below half of the
gap between adjacent values, so round-to-nearest returns the starting weights. Stochastic rounding
is unbiased: the update survives, and the error is noise of the size of the dtype's own.
"""

from typing import Any

import torch

TUNED_CONFIG_KEY = "scigram_float32_update"  # in config.json, so that copies of a model keep it


def has_float32_update(model: Any) -> bool:
    """Return True if `model` was tuned and saved in float32, and is loaded in a narrower dtype."""
    return getattr(model.config, TUNED_CONFIG_KEY, False) and model.dtype != torch.float32


@torch.no_grad()
def copy_tuned_weights(model: Any, float32_model: Any) -> None:
    """Overwrite the linear weights with those of `float32_model`, rounded without bias.

    The seed is fixed, so every process and every load on one device type gets the same weights.
    """
    generator = torch.Generator(model.device).manual_seed(0)
    names = {module: name for name, module in model.named_modules()}
    for part in (model.get_decoder(), model.get_encoder(modality="image")):
        for layer in part.modules():
            if isinstance(layer, torch.nn.Linear):
                values = float32_model.get_submodule(names[layer]).weight.to(model.device)
                layer.weight.copy_(
                    round_tensor_stochastically(values, layer.weight.dtype, generator)
                )


def round_tensor_stochastically(
    values: torch.Tensor, dtype: torch.dtype, generator: torch.Generator
) -> torch.Tensor:
    """Return `values` in `dtype`, each rounded up or down so that its expectation is unchanged."""
    nearest = values.to(dtype)
    error = values - nearest
    adjacent = nearest.nextafter(torch.full_like(nearest, torch.inf).copysign(error).to(dtype))
    gap = (adjacent - nearest).abs()
    draws = torch.rand(values.shape, generator=generator, device=values.device)
    return torch.where(draws * gap < error.abs(), adjacent, nearest)
