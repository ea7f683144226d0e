"""Select the trainable parameters of a model."""

from functools import partial
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from peft.tuners.lora import LoraLayer

from scigram.core.errors import UserError
from scigram.core.options import Lora, StageSettings
from scigram.modeling.architectures import get_projectors
from scigram.modeling.rounding import TUNED_CONFIG_KEY


class TrainableParameters:
    """The projector, unless its rate is zero, and the stage's new LoRAs."""

    def __init__(self, model: Any, settings: StageSettings) -> None:
        self.model = model.requires_grad_(False)
        self.encoder_layers = torch.nn.ModuleList()
        loras: list[tuple[torch.nn.Module, Lora]] = []
        if settings.encoder_lora:
            self.encoder_layers = _get_encoder_layers(model)[-settings.encoder_lora.layers :]
            loras.append((self.encoder_layers, settings.encoder_lora))
        if settings.lora:
            loras.append((model.get_decoder(), settings.lora))
        self._adapter = _add_loras(model, loras) if loras else None
        self.groups: list[dict[str, Any]] = []
        if not loras and not get_projectors(model):
            raise UserError(
                f"The projector of {model.name_or_path} has no known name, so a stage without a "
                "`lora` would train nothing. Give it one, or remove it from `training.stages`."
            )
        if settings.projector_learning_rate and get_projectors(model):
            # Small updates vanish in bfloat16, so trainable weights are kept in float32.
            projector = [*get_projectors(model).float().requires_grad_(True).parameters()]
            self.groups.append({"params": projector, "lr": settings.projector_learning_rate})
        for part, lora in loras:
            weights = [weight for weight in part.parameters() if weight.requires_grad]
            self.groups.append({"params": weights, "lr": lora.learning_rate})
        self.weights = [weight for group in self.groups for weight in group["params"]]
        if settings.gradient_checkpointing:
            model.activation_checkpointing_enable()
        model.get_decoder().train()

    def set_weights(self, values: list[torch.Tensor]) -> None:
        for weight, value in zip(self.weights, values, strict=True):
            weight.data.copy_(value)

    def merge_adapter(self) -> Any:
        """Return a plain transformers model in float32, as 16 bits cannot hold a small update."""
        setattr(self.model.float().config, TUNED_CONFIG_KEY, True)
        return self._adapter.merge_and_unload() if self._adapter else self.model


def _get_encoder_layers(model: Any) -> torch.nn.ModuleList:
    """Return the image encoder's transformer layers, up to the last that the projector reads."""
    encoder = model.get_encoder(modality="image")
    lists = [module for module in encoder.modules() if isinstance(module, torch.nn.ModuleList)]
    layers = max(lists, key=len)
    feature_layer = getattr(model.config, "vision_feature_layer", -1)
    if not isinstance(feature_layer, int):
        return layers
    return layers[: feature_layer % (len(layers) + 1)]  # hidden state 0 is the embedding


def _add_loras(model: Any, loras: list[tuple[torch.nn.Module, Lora]]) -> Any:
    """Return the PEFT model that has a LoRA on every linear layer of each part in `loras`."""
    settings = {module: lora for part, lora in loras for module in part.modules()}
    targets = {
        name: settings[module]
        for name, module in model.named_modules()
        if module in settings and isinstance(module, torch.nn.Linear)
    }
    default = loras[-1][1]
    others = {name: lora for name, lora in targets.items() if lora is not default}
    config = LoraConfig(
        r=default.rank,
        lora_alpha=default.alpha,
        target_modules=list(targets),
        rank_pattern={name: lora.rank for name, lora in others.items()},
        alpha_pattern={name: lora.alpha for name, lora in others.items()},
    )
    adapter = get_peft_model(model, config)
    for module in model.modules():
        if isinstance(module, LoraLayer):
            module.forward = partial(_forward_with_lora, module)
    return adapter


def _forward_with_lora(layer: Any, inputs: torch.Tensor) -> torch.Tensor:
    """Return the layer's output, without PEFT's redundant casts or scaling of the wide result."""
    low_rank = layer.lora_A["default"](inputs) * layer.scaling["default"]
    return layer.base_layer(inputs) + layer.lora_B["default"](low_rank)
