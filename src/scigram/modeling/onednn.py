"""Matrix products through oneDNN, for frozen weights.

By default, torch reorders a bfloat16 weight at every call, and passes float32 to MKL, which has
half the speed on AMD processors.
"""

from collections.abc import Iterable
from functools import partial
from itertools import takewhile
from typing import Any

import torch
from transformers.activations import GELUTanh

TYPICAL_ROWS = 64


def is_preferred(model_or_tensor: Any) -> bool:
    """Return True if oneDNN is faster for the device and dtype of `model_or_tensor`."""
    if model_or_tensor.device.type != "cpu":
        return False
    if model_or_tensor.dtype == torch.bfloat16:
        return torch.cpu.get_capabilities().get("avx512_bf16", False)
    return (
        model_or_tensor.dtype == torch.float32
        and torch.backends.cpu.get_cpu_capability() == "AVX512"
    )


def apply_linear(
    inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None, gelu: bool = False
) -> torch.Tensor:
    activation, variant = ("gelu", "tanh") if gelu else ("none", "")
    inputs = inputs.to(weight.dtype)
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, activation, [], variant)


class PrepackedLinear(torch.nn.Module):
    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), TYPICAL_ROWS)
        self.bias = layer.bias

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return apply_linear(inputs, self.packed, self.bias)


def prepack_model(model: Any) -> None:
    """Prepack the decoder and head, which halves a step's time. They cannot be trained or saved."""
    if is_preferred(model):
        model.set_output_embeddings(PrepackedLinear(model.get_output_embeddings()))
    prepack_layers(model.get_decoder())


def prepack_layers(model: Any) -> None:
    if is_preferred(model):
        for name in [
            name for name, module in model.named_modules() if type(module) is torch.nn.Linear
        ]:
            model.set_submodule(name, PrepackedLinear(model.get_submodule(name)))


def reroute_frozen_layers(encoder: Any, trained_layers: Iterable[torch.nn.Module] = ()) -> None:
    """Run frozen linear layers through oneDNN, fused with any GELU. Weights are unchanged.

    That kernel has no gradient, so it stops at the first of `trained_layers`.
    """
    if not is_preferred(encoder):
        return
    first_trained = next(iter(trained_layers), None)
    modules = list(takewhile(lambda module: module is not first_trained, encoder.modules()))
    for module in modules:
        if type(module) is torch.nn.Linear and not module.weight.requires_grad:
            module.forward = partial(apply_linear, weight=module.weight, bias=module.bias)  # type: ignore[method-assign]
    for module in modules:  # MLP blocks such as SigLIP's
        if isinstance(getattr(module, "activation_fn", None), GELUTanh) and hasattr(module, "fc1"):
            module.fc1.forward = partial(module.fc1.forward, gelu=True)
            module.activation_fn = torch.nn.Identity()
