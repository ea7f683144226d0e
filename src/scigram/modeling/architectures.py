"""Which models run packed, and where a model's projector is."""

from contextlib import suppress
from typing import Any

import torch

# Tests show for each of these that a pack gives the loss and gradients of separate sequences.
PACKED_VISION_MODELS = {
    *("idefics3", "smolvlm"),
    *("llava", "llava_next", "llava_onevision"),
    *("qwen2_vl", "qwen2_5_vl", "qwen3_vl"),
}
# The names that transformers gives a projector, from the model without its head.
PROJECTOR_PATHS = ("connector", "multi_modal_projector", "visual.merger", "embed_vision")


def can_pack(config: Any) -> bool:
    """Return True if a pack's mask and positions are right for the model with `config`."""
    if hasattr(config, "vision_config") and config.model_type not in PACKED_VISION_MODELS:
        return False
    text_config = config.get_text_config()
    if layer_types := getattr(text_config, "layer_types", None):
        return set(layer_types) == {"full_attention"}
    return not getattr(text_config, "sliding_window", None)


def get_projectors(model: Any) -> torch.nn.ModuleList:
    """Return the projector, if it has a known name, and any mergers into the decoder's layers."""
    projectors = torch.nn.ModuleList()
    for path in PROJECTOR_PATHS:
        with suppress(AttributeError):
            projectors.append(model.base_model.get_submodule(path))
    with suppress(AttributeError):
        projectors.extend(model.base_model.visual.deepstack_merger_list)
    return projectors
